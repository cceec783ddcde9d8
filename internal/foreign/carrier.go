package foreign

import (
	"context"
	"fmt"
	"iter"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	// openLoopClients is more than kube-apiserver works on at once, so that pods queue there before they do here.
	openLoopClients = 1024
	// clientsPerLane is under the 100 streams that it allows a connection. Each request beyond those would dial another.
	clientsPerLane = 64
)

// carrier creates a storm's pods with a request each.
type carrier struct {
	cluster *Cluster
	ledger  *measure.Ledger
	// queue has room for the whole storm, so that the schedule never waits for the server.
	queue chan errand
	// open counts the pods sent and not yet answered for.
	open atomic.Int64
	// queued counts the pods that found every client busy, and awaited those that the scheduler was idle for.
	queued, awaited atomic.Int64
}

// errand is a pod to create. If no client was free for it, its wait is the server's doing and not the generator's lag.
type errand struct {
	slot   int
	queued bool
}

// newCarrier opens its connections now, to keep the handshakes out of the storm.
func (c *Cluster) newCarrier(ctx context.Context, ledger *measure.Ledger) (*carrier, error) {
	carrier := &carrier{cluster: c, ledger: ledger, queue: make(chan errand, c.scenario.Storm.Len())}
	for len(c.lanes)*clientsPerLane < carrier.clients() {
		lane, err := c.newClient()
		if err != nil {
			return nil, err
		}
		c.lanes = append(c.lanes, lane)
	}
	return carrier, each(ctx, c.lanes, func(ctx context.Context, lane rest.Interface) error {
		_, err := askVersion(ctx, lane)
		return err
	})
}

func (c *carrier) clients() int {
	// With no schedule to keep, more would only crowd out the scheduler's requests.
	if c.cluster.rate == sweep.Max {
		return clients
	}
	return openLoopClients
}

func (c *carrier) Send(slots iter.Seq[int]) error {
	for slot := range slots {
		e := errand{slot, c.open.Add(1) > int64(c.clients())}
		if e.queued {
			c.queued.Add(1)
		}
		c.queue <- e
	}
	return nil
}

func (c *carrier) Deliver(storm context.Context) error {
	group, ctx := errgroup.WithContext(storm)
	for client := range c.clients() {
		group.Go(func() error {
			for ctx.Err() == nil {
				select {
				case e := <-c.queue:
					if err := c.create(ctx, c.cluster.lanes[client/clientsPerLane], e); err != nil && storm.Err() == nil {
						return err
					}
				case <-ctx.Done():
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (c *carrier) create(ctx context.Context, lane rest.Interface, e errand) error {
	defer c.open.Add(-1)
	if !e.queued {
		c.ledger.Sent(e.slot, e.slot+1, c.ledger.Now())
	}
	if len(c.queue) > 0 && c.ledger.Tally().Pending < clients {
		c.awaited.Add(1)
	}
	// The name alone would not stop a second copy of a pod that has been preempted since.
	return c.cluster.createPod(ctx, lane, c.cluster.scenario.Storm.Pod(e.slot), func() bool { return c.ledger.Seen(e.slot) })
}

func (c *carrier) warnings() []string {
	switch atMax := c.cluster.rate == sweep.Max; {
	case !atMax && c.queued.Load() > 0:
		return []string{fmt.Sprintf("%d pods waited in loadgen, which had %d creations unanswered: that wait is in their latency", c.queued.Load(), openLoopClients)}
	case atMax && c.awaited.Load() > int64(c.cluster.scenario.Storm.Len()/2):
		return []string{fmt.Sprintf("the scheduler kept up with the %d clients that create pods, so they or the API server set this rate", clients)}
	}
	return nil
}
