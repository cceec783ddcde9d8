package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/footprint"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

// room is what a run may fill. A limit of 0 is unknown.
type room struct {
	memory, etcd uint64
	counter      *scenario.Counter
	// warned has the limits that a warning has named.
	warned []string
}

// localRoles are those that the run starts on this machine.
func (o Options) localRoles() footprint.Roles {
	own := o.Server == nil
	return footprint.Roles{API: own && !o.onAgents(agent.FakeAPI), Etcd: own && len(o.Services.Etcd.Endpoints) == 0, Scheduler: !o.onAgents(agent.Scheduler)}
}

// checkRoom refuses cells that will not fit the machine's memory or etcd's quota, and warns of those that may not.
func (s *sweepRun) checkRoom(points []sweep.Point) error {
	here := s.localRoles()
	memory := need{what: "memory", limit: s.room.memory, has: "this machine has", cure: "use fewer nodes, pods or workers, or a larger machine"}
	quota := need{what: "room in etcd", limit: s.room.etcd, has: "its quota leaves", cure: "use fewer or smaller pods, or give --etcd one with a larger --quota-backend-bytes"}
	for _, point := range points {
		census, err := s.room.counter.Count(point)
		if err != nil {
			return err
		}
		cell := footprint.Of(s.Profile, point, census)
		memory.raise(cell.Memory(here), point)
		quota.raise(cell.Etcd(), point)
	}
	for _, n := range []need{memory, quota} {
		// The estimates can be a third too low.
		switch tight := n.limit > 0 && n.bytes > n.limit/3*2; {
		case tight && n.bytes > n.limit && !s.Overcommit:
			return cli.WithCode(cli.BadInput, fmt.Errorf("%v: %s; --overcommit tries anyway", n, n.cure))
		case tight && !slices.Contains(s.room.warned, n.what):
			s.room.warned = append(s.room.warned, n.what)
			fmt.Fprintf(s.Progress, "warning: %v, so it may run out\n", n)
		}
	}
	return nil
}

// need is the most that any cell takes of something.
type need struct {
	what, has, cure string
	limit, bytes    uint64
	point           sweep.Point
}

func (n *need) raise(bytes uint64, point sweep.Point) {
	if bytes > n.bytes {
		n.bytes, n.point = bytes, point
	}
}

func (n need) String() string {
	return fmt.Sprintf("the cell with %s needs about %s of %s, and %s %s", n.point.Label(), human.Bytes(n.bytes), n.what, n.has, human.Bytes(n.limit))
}

// askEtcd returns its version, and the bytes that its quota leaves.
func askEtcd(ctx context.Context, access etcd.Access) (version string, free uint64, err error) {
	client, err := access.Connect(ctx)
	if err != nil {
		return "", 0, err
	}
	defer client.Close()
	status, err := etcd.Status(ctx, client)
	if err != nil {
		return "", 0, err
	}
	// Before 3.6 etcd does not tell its quota, and a negative one is none.
	if status.DbSizeQuota > 0 {
		free = uint64(max(1, status.DbSizeQuota-status.DbSizeInUse))
	}
	return status.Version, free, nil
}
