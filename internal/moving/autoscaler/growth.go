package autoscaler

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/moving/whatif"
)

// growth plans one round's new nodes.
type growth struct {
	*backlog
	supply supplier
	pools  []*pool
	// inPool and inZone count the nodes that exist, boot or are planned.
	inPool, inZone map[string]int

	added []newcomer
	// recalled has the nodes on their way out that waiting pods need.
	recalled map[string]bool
}

// outlook is what earlier rounds have set going.
type outlook struct {
	booting  []newcomer
	retiring []string
	seats    []seat
}

// planGrowth finds the world's unschedulable pods a place: on the nodes that exist or boot, then on
// those being drained, and only then on new ones. The world is left with the pods in those places.
func planGrowth(ctx context.Context, w *whatif.World, supply supplier, pools []*pool, earlier outlook) *growth {
	g := &growth{
		backlog: newBacklog(w, pools, supply.WorkloadOf), supply: supply, pools: pools,
		inPool: map[string]int{}, inZone: map[string]int{}, recalled: map[string]bool{},
	}
	for _, n := range earlier.booting {
		n.enter(w, supply)
	}
	for _, id := range w.Order() {
		g.count(w.Node(id), +1)
	}
	g.reseat(earlier.seats)
	g.settle(g.queues)
	g.recall(earlier.retiring)
	// Dropping a node may let a pool that was at its maximum take other pods.
	for again := true; again; {
		again = g.grow(ctx) && g.prune()
	}
	return g
}

func (g *growth) count(node *corev1.Node, change int) {
	g.inPool[g.supply.PoolOf(node)] += change
	g.inZone[node.Labels[corev1.LabelTopologyZone]] += change
}

func (g *growth) hasHeadroom(p *pool) bool { return g.inPool[p.Name] < p.record.Max }

func (g *growth) recall(retiring []string) {
	for _, name := range retiring {
		id, exists := g.world.Lookup(name)
		if !exists {
			continue
		}
		g.world.Cordon(id, false)
		if g.fill(id); len(g.seatedOn(id)) > 0 {
			g.recalled[name] = true
			g.settle(g.queues)
		} else {
			g.world.Cordon(id, true)
		}
	}
}

// offer is what one more node of a pool and zone would do.
type offer struct {
	newcomer
	zone  string
	takes int
}

// grow adds one node after another, while any would take a pod.
func (g *growth) grow(ctx context.Context) (grew bool) {
	for len(g.waiting()) > 0 && ctx.Err() == nil {
		offers := g.offers()
		if len(offers) == 0 {
			break
		}
		best := slices.MinFunc(offers, g.prefer)
		n := newcomer{best.pool, g.supply.Reserve(best.pool.Name, best.zone)}
		id := n.enter(g.world, g.supply)
		// A step may have taken the previewed node, and the next may have other labels.
		if g.fill(id) == 0 {
			n.leave(g.world)
			break
		}
		g.count(n.node, +1)
		g.added, grew = append(g.added, n), true
		g.settle(g.helpedBy(id))
	}
	return grew
}

func (g *growth) offers() (offers []offer) {
	for _, p := range g.pools {
		if !g.hasHeadroom(p) {
			continue
		}
		for _, zone := range p.zones() {
			n := newcomer{p, g.supply.Preview(p.Name, zone)}
			id := n.enter(g.world, g.supply)
			if takes := g.fill(id); takes > 0 {
				offers = append(offers, offer{n, zone, takes})
			}
			g.unseat(id)
			n.leave(g.world)
		}
	}
	return offers
}

// prefer puts first the node that takes the most pods, then the smaller one, then that of the emptier zone.
func (g *growth) prefer(a, b offer) int {
	x, y := a.node.Status.Allocatable, b.node.Status.Allocatable
	return cmp.Or(b.takes-a.takes, x.Cpu().Cmp(*y.Cpu()), x.Memory().Cmp(*y.Memory()), g.inZone[a.zone]-g.inZone[b.zone])
}

// helpedBy lists the queues that a node's new pods may have let onto other nodes.
// A queue with pods there is among them, for the sake of the scheduler's default constraints.
func (g *growth) helpedBy(node cluster.NodeID) []*queue {
	there := map[*queue]bool{}
	for _, pod := range g.seatedOn(node) {
		there[g.waiters[pod].queue] = true
	}
	return slices.DeleteFunc(g.waiting(), func(q *queue) bool { return !q.related && !there[q] })
}

// prune drops each planned node whose pods fit into the room that later ones have to spare.
func (g *growth) prune() (dropped bool) {
	var needed []newcomer
	for _, n := range g.added {
		if id, _ := g.world.Lookup(n.node.Name); !g.world.Vacate(id, g.seatedOn(id)) {
			needed = append(needed, n)
			continue
		}
		n.leave(g.world)
		g.count(n.node, -1)
		dropped = true
	}
	g.added = needed
	return dropped
}

// seats is the plan, for the next round.
func (g *growth) seats() (seats []seat) {
	for _, pod := range g.seated() {
		seats = append(seats, seat{pod.UID, g.world.Name(pod.Node)})
	}
	return seats
}
