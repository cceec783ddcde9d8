package autoscaler

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/result"
)

// distance is how far a pool is from taking a pod. The nearest pool gives the cause.
type distance int

const (
	atMaximum distance = iota
	otherRule
	tooLarge
	mayNotGrow
	otherRuleAndMayNotGrow
	tooLargeAndMayNotGrow
	notAdmitted
	notAdmittedAndMayNotGrow
)

type obstacle struct {
	distance     distance
	cause        result.GrowthCause
	pool, detail string
}

// obstacleOf takes what the filters say about a new node of a pool that got none.
// A node that has none at all of a resource, such as GPUs, is not too small but of the wrong kind.
func obstacleOf(p *pool, objection *engine.Objection, lacksResource bool) obstacle {
	either := func(growing, fixed distance) distance {
		if p.mayGrow() {
			return growing
		}
		return fixed
	}
	switch {
	case objection == nil && p.mayGrow():
		return obstacle{atMaximum, result.AtMaximum, p.Name, fmt.Sprintf("its maximum is %d", p.record.Max)}
	case objection == nil:
		return obstacle{mayNotGrow, result.WrongPool, p.Name, "it would take them, but has no autoscale"}
	}
	switch detail, plugin := objection.Status.String(), objection.Plugin; {
	case plugin == plugins.NodeResourcesFit && !lacksResource:
		return obstacle{either(tooLarge, tooLargeAndMayNotGrow), result.TooLarge, p.Name, detail}
	case plugin == plugins.NodeResourcesFit, plugin == plugins.NodeAffinity, plugin == plugins.TaintToleration, plugin == plugins.NodeUnschedulable:
		return obstacle{either(notAdmitted, notAdmittedAndMayNotGrow), result.WrongPool, p.Name, detail}
	default:
		return obstacle{either(otherRule, otherRuleAndMayNotGrow), result.OtherRule, p.Name, detail}
	}
}

func lacksResource(node cluster.NodeID, pod *cluster.Pod) bool {
	return slices.ContainsFunc(pod.Requests, func(r cluster.Request) bool { return r.Amount > 0 && r.Resource.Allocatable[node] == 0 })
}

// passedOver says why the pods that are left got no node.
func (g *growth) passedOver() (rows notGrown) {
	queues := g.waiting()
	if len(queues) == 0 {
		return nil
	}
	nearest := make([]obstacle, len(queues))
	for _, p := range g.pools {
		for _, zone := range p.zones() {
			n := newcomer{p, g.supply.Preview(p.Name, zone)}
			id := n.enter(g.world, g.supply)
			for i, q := range queues {
				objection := g.world.Objection(q.pods[0], id)
				// Such a pod was not passed over: planning was cut short, and the next round sees to it.
				if objection == nil && g.hasHeadroom(p) {
					nearest[i] = obstacle{pool: p.Name}
				} else if o := obstacleOf(p, objection, lacksResource(id, q.pods[0])); nearest[i].pool == "" || o.distance < nearest[i].distance {
					nearest[i] = o
				}
			}
			n.leave(g.world)
		}
	}
	for i, q := range queues {
		if o := nearest[i]; o.cause != "" {
			rows.of(q.workload, o).Pods += len(q.pods)
		}
	}
	return rows
}

// addUnbound adds the pods that have a place, for when the scheduler plainly will not bind them.
func (g *growth) addUnbound(rows *notGrown) {
	for _, pod := range g.seated() {
		node := g.world.Node(pod.Node)
		o := obstacle{cause: result.OtherRule, pool: g.supply.PoolOf(node), detail: "the scheduler refuses them, though they pass the engine's filters on " + node.Name}
		rows.of(g.waiters[pod].queue.workload, o).Pods++
	}
}

// notGrown has a row for each workload and cause, in that order.
type notGrown []result.NotGrown

// of finds or adds a row, which is valid until the next call.
func (rows *notGrown) of(workload string, o obstacle) *result.NotGrown {
	row := result.NotGrown{Workload: workload, Cause: o.cause, Pool: o.pool, Detail: o.detail}
	i, found := slices.BinarySearchFunc(*rows, row, func(a, b result.NotGrown) int {
		return cmp.Or(cmp.Compare(a.Workload, b.Workload), cmp.Compare(a.Cause, b.Cause))
	})
	if !found {
		*rows = slices.Insert(*rows, i, row)
	}
	return &(*rows)[i]
}

// update takes the counts of the latest round, and keeps the peaks of all.
func (rows *notGrown) update(latest notGrown) {
	for i := range *rows {
		(*rows)[i].Pods = 0
	}
	for _, now := range latest {
		row := rows.of(now.Workload, obstacle{cause: now.Cause})
		now.Peak = max(row.Peak, now.Pods)
		*row = now
	}
}
