package runner

import (
	"context"
	"fmt"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/audit"
	"github.com/podstorm/podstorm/internal/generator"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/result"
)

// cluster is the API server that a cell runs against: an ownCluster, or a foreign.Cluster.
type cluster interface {
	// Start creates all that stands before the storm, and the cell's kubeconfig. Close must follow, even if it fails.
	Start(ctx context.Context) error
	// Confine keeps the scheduler with this configuration to the cell's pods.
	Confine(*configv1.KubeSchedulerConfiguration)
	// Follow returns the way for pods to the server, and a task that feeds the ledger until ctx ends.
	Follow(ctx context.Context, ledger *measure.Ledger) (generator.Carrier, func(context.Context) error, error)
	// Trouble tells of the last error after which a write was tried again, or is nil.
	Trouble() *string
	// Annotate adds what the server means for the cell's figures, once the storm is over.
	Annotate(*result.Cell)
	// Evidence is the server's part of the audit's evidence. The scheduler must have stopped.
	Evidence(ctx context.Context) (audit.Evidence, error)
	Close() error
}

func (c *cellRun) newCluster() cluster {
	if c.Server != nil {
		return c.Server.Cluster(c.scenario, c.cell.Rate, c.topology.kubeconfig())
	}
	own := &ownCluster{topology: c.topology, given: c.Services, scenario: c.scenario, endpoint: c.API, crowded: !c.onAgents(agent.Scheduler), trimAfter: c.trimAfter}
	if c.onAgents(agent.FakeAPI) {
		own.apiAgent = c.crew[agent.FakeAPI][0]
	}
	own.api.Kubelets, own.api.KubeletSettings = c.Profile.KubeletsOf(c.cell.Point)
	return own
}

func (c *cellRun) withTrouble(err error) error {
	if trouble := c.cluster.Trouble(); trouble != nil {
		return fmt.Errorf("%w; %s", err, *trouble)
	}
	return err
}
