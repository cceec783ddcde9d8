package foreign

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/generator"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Cluster is one cell's objects on the server.
type Cluster struct {
	*Server
	scenario   *scenario.Scenario
	rate       sweep.Rate
	kubeconfig string
	// planned has the scenario's nodes by name.
	planned map[string]*corev1.Node

	// namespaces are those created, and owners has the UID of each owner by its ownerKey.
	namespaces []string
	owners     sync.Map
	// removed has the key of each pod that left for churn, through remover.
	removed sync.Map
	remover rest.Interface
	carrier *carrier
	history *history
	retries atomic.Int64
	trouble atomic.Pointer[string]

	// Heartbeats and watches last from Start to Close.
	lifetime   context.Context
	end        context.CancelFunc
	background sync.WaitGroup
	// broken ends when a watch has missed changes, or the storm must stop.
	broken context.Context
	fail   context.CancelCauseFunc
}

// Cluster is for a scenario of the profile that Admit returned. Start writes a kubeconfig at that path.
func (s *Server) Cluster(scenario *scenario.Scenario, rate sweep.Rate, kubeconfig string) *Cluster {
	c := &Cluster{Server: s, scenario: scenario, rate: rate, kubeconfig: kubeconfig, planned: map[string]*corev1.Node{}}
	for _, node := range scenario.Nodes {
		c.planned[node.Name] = node
	}
	c.lifetime, c.end = context.WithCancel(context.Background())
	c.broken, c.fail = context.WithCancelCause(c.lifetime)
	return c
}

// Start creates all that stands before the storm.
func (c *Cluster) Start(ctx context.Context) error {
	// An earlier cell's objects would pass for this one's.
	if err := c.refuseLeftovers(ctx); err != nil {
		return err
	}
	if err := c.access.Write(c.kubeconfig); err != nil {
		return err
	}
	if err := c.watchForIntruders(ctx); err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.broken, cancel)()
	err := c.populate(ctx)
	return cmp.Or(context.Cause(c.broken), err)
}

// Confine keeps a scheduler off the cluster's own pods and leader lease.
func (c *Cluster) Confine(config *configv1.KubeSchedulerConfiguration) {
	c.run.Confine(config, c.namespaces[0])
}

// Follow begins the history, whose pod watch also feeds the ledger while the task runs.
func (c *Cluster) Follow(ctx context.Context, ledger *measure.Ledger) (generator.Carrier, func(context.Context) error, error) {
	var err error
	if c.carrier, err = c.newCarrier(ctx, ledger); err != nil {
		return nil, nil, err
	}
	if c.remover, err = c.newClient(); err != nil {
		return nil, nil, err
	}
	if c.history, err = c.record(ctx, ledger); err != nil {
		return nil, nil, err
	}
	c.retries.Store(0)
	return c.carrier, c.history.feedLedger, nil
}

// Trouble tells of the last error after which a write was tried again, or is nil.
func (c *Cluster) Trouble() *string { return c.trouble.Load() }

// Annotate says how the server shaped the figures.
func (c *Cluster) Annotate(cell *result.Cell) {
	cell.NodesSought = engine.NodesSought(cell.Nodes+c.facts.OtherNodes, cell.Percentage)
	if c.carrier == nil {
		return
	}
	if retries := c.retries.Load(); retries > 0 {
		cell.Warnings = append(cell.Warnings, fmt.Sprintf("%d creations were tried again, and that wait is in the figures; %s", retries, *c.Trouble()))
	}
	cell.Warnings = append(cell.Warnings, c.carrier.warnings()...)
}

// Close removes the run's objects, even after an interrupt.
func (c *Cluster) Close() error {
	c.end()
	c.background.Wait()
	if _, err := (&cleanup{Server: c.Server, selector: c.ours(), planned: c.planned}).remove(context.Background()); err != nil {
		return fmt.Errorf("objects labelled %s are left on the API server; %s: %w", c.ours(), cleanCure, err)
	}
	return nil
}
