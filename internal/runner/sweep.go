// Package runner is the coordinator: it runs each cell of a profile on a
// fresh cluster, audits it and saves the result.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/progress"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// resultsDir is where a run lands that is given no folder.
const resultsDir = "results"

// Options describe a run.
type Options struct {
	Profile  *profile.Profile
	Services Services
	Agents   Agents
	// API is where the run's own fakeapi listens.
	API         Endpoint
	RoleMetrics RoleMetrics
	// Server is an existing API server to run against. Without it, each cell starts a fakeapi on the Services.
	Server *foreign.Server
	// Out is the result folder. Without it, the run makes a new one under resultsDir.
	Out string
	// Command is recorded in the result, so it must hold no credentials.
	Command  []string
	Progress io.Writer
	// Hold, if set, keeps the last cell's cluster up until the context ends, and is
	// called once the result is saved and the cluster is there. It excludes Server.
	Hold func(dir, kubeconfig string)

	// These let tests meddle with a cell as its measured phase begins, and look at it afterwards.
	onStorm, afterStorm func(*topology)
}

type sweepRun struct {
	Options
	// staged is the profile whose objects are created.
	staged   *profile.Profile
	group    *process.Group
	crew     agent.Crew
	metrics  metricsPlan
	display  *progress.Display
	binaries map[string]kubescheduler.Binary
	// leftovers are what could not be removed after a cell.
	leftovers []error
	// held is the last cell, if it is still to be closed.
	held *cellRun
}

// Run sweeps the profile. It returns the result folder whenever that holds a
// cell, even with an error: an interrupted run keeps what it has finished.
func Run(ctx context.Context, opts Options) (dir string, err error) {
	s := &sweepRun{Options: opts, staged: opts.Profile}
	if err := errors.Join(opts.checkPlaces(), opts.checkFaults()); err != nil {
		return "", cli.WithCode(cli.BadInput, err)
	}
	if s.metrics, err = opts.planMetrics(); err != nil {
		return "", err
	}
	release, err := s.recruit(ctx)
	defer release()
	if err != nil {
		return "", err
	}
	if s.group, err = process.NewGroup(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, s.group.Close()) }()
	writer, err := s.createFolder(ctx)
	if err != nil {
		return "", err
	}
	finished, err := s.runCells(ctx, writer)
	if s.held != nil {
		if err == nil {
			err = s.held.hold(ctx, writer.Dir())
		}
		s.held.close()
	}
	for _, leftover := range s.leftovers {
		fmt.Fprintf(opts.Progress, "warning: %v\n", leftover)
	}
	if finished == 0 {
		return "", errors.Join(err, writer.Abandon())
	}
	return writer.Dir(), err
}

func (s *sweepRun) createFolder(ctx context.Context) (*result.Writer, error) {
	run, err := s.describe(ctx)
	if err != nil {
		return nil, err
	}
	resolved, err := s.Profile.Resolved()
	if err != nil {
		return nil, err
	}
	if s.Out == "" {
		return result.CreateUnder(resultsDir, run, resolved)
	}
	writer, err := result.Create(s.Out, run, resolved)
	if err != nil {
		return nil, cli.WithCode(cli.BadInput, fmt.Errorf("--out: %w", err))
	}
	return writer, nil
}

func (s *sweepRun) runCells(ctx context.Context, writer *result.Writer) (finished int, err error) {
	points := s.Profile.Cells()
	s.display = progress.New(s.Progress, len(points))
	defer s.display.Close()
	for i, point := range points {
		c, err := s.newCell(point)
		var histograms result.Histograms
		if err == nil {
			if histograms, err = c.run(ctx); err == nil && s.Hold != nil && i == len(points)-1 {
				s.held = c
			} else {
				c.close()
			}
		}
		if ctx.Err() != nil {
			return i, fmt.Errorf("interrupted after %d of %d cells", i, len(points))
		}
		if err == nil {
			err = writer.Add(c.cell, histograms)
		}
		if err != nil {
			return i, fmt.Errorf("cell %d of %d (%s): %w", i+1, len(points), point.Label(), err)
		}
		s.display.End(describeOutcome(c.cell))
	}
	return len(points), nil
}

func describeOutcome(c result.Cell) string {
	if !c.Valid {
		return "invalid"
	}
	var text string
	switch {
	case c.Rate == sweep.Max || c.LatencyMs == nil:
		text = fmt.Sprintf("%.0f pods/s", c.PodsPerSecond)
	case c.LatencyMs.P99 == result.Never:
		text = "p99 never"
	default:
		text = fmt.Sprintf("p99 %.1f ms", c.LatencyMs.P99)
	}
	if c.Saturated && c.Rate != sweep.Max {
		text += ", saturated"
	}
	if c.Pods.Unschedulable > 0 {
		text += fmt.Sprintf(", %d unschedulable", c.Pods.Unschedulable)
	}
	return text
}
