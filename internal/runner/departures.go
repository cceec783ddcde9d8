package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// remover deletes pods with no grace period, and returns when they are gone.
type remover func(context.Context, []apiext.PodName) error

// depart removes the pods that the ledger names, until ctx ends.
func (c *cellRun) depart(ctx context.Context) error {
	// Pods that leave together share a request and a commit.
	const gathering = 10 * time.Millisecond
	remove, err := c.newRemover()
	if err != nil {
		return err
	}
	for ctx.Err() == nil {
		pods := c.ledger.Leaving(apiext.MaxBatch)
		if len(pods) > 0 {
			if err := remove(ctx, pods); err == nil {
				c.ledger.Left(len(pods))
			} else if ctx.Err() == nil {
				return fmt.Errorf("remove pods for churn: %w", err)
			}
		}
		if len(pods) < apiext.MaxBatch {
			_ = pause.For(ctx, gathering) // The loop's condition sees the end.
		}
	}
	return nil
}

func (c *cellRun) newRemover() (remover, error) {
	if theirs, is := c.cluster.(*foreign.Cluster); is {
		return theirs.Remove, nil
	}
	access, err := kubeconfig.Load(c.topology.kubeconfig(), "")
	if err != nil {
		return nil, err
	}
	client, err := apiwatch.NewClient(access.REST)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, pods []apiext.PodName) error {
		body, err := json.Marshal(apiext.RemovalBatch{Items: pods})
		if err != nil {
			return err
		}
		// fakeapi may be restarting.
		for giveUp := time.Now().Add(c.scenario.Storm.Timeout() + c.longestOutage()); ; {
			err := client.Post().AbsPath(apiext.RemovalBatchPath).SetHeader("Content-Type", "application/json").Body(body).Do(ctx).Error()
			if err == nil || time.Now().After(giveUp) || pause.For(ctx, lookInterval) != nil {
				return err
			}
		}
	}, nil
}

// withinDrain gives up on a phase that is still without all its verdicts load.drain after its last arrival.
func (c *cellRun) withinDrain(play player) player {
	drain := c.Profile.Load.Drain.Duration
	if drain == 0 || c.cell.Rate == sweep.Max {
		return play
	}
	undrained := fmt.Errorf("%s %v after the last arrival (load.drain): lower the rate", result.Undrained, drain)
	return func(ctx context.Context, first, end int) error {
		if first == end {
			return play(ctx, first, end)
		}
		ctx, cancel := context.WithTimeoutCause(ctx, c.scenario.Storm.At(end-1)+drain, undrained)
		defer cancel()
		err := play(ctx, first, end)
		if err != nil && errors.Is(context.Cause(ctx), undrained) {
			return undrained
		}
		return err
	}
}
