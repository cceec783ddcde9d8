package preemption

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// candidate is what it takes to fit the pod on one node.
type candidate struct {
	victims    []*cluster.Pod // most important first
	violations int            // victims that a disruption budget protects
}

// try finds the node's victims and leaves them in p.trial, or says why no eviction would do.
func (p *plugin) try(pod *cluster.Pod, diagnosis *engine.Diagnosis, node cluster.NodeID) *engine.Status {
	p.lower = p.lower[:0]
	for _, other := range p.cluster.Pods(node) {
		if other.Priority < pod.Priority {
			p.lower = append(p.lower, other)
		}
	}
	if len(p.lower) == 0 {
		return noVictims
	}
	for _, other := range p.lower {
		p.cluster.Remove(other)
	}
	if len(pod.HostPorts) > 0 {
		defer p.dismiss(p.releaseSharedPorts(p.lower, node), node)
	}
	if status := diagnosis.Recheck(node); status != nil {
		p.placeBack(p.lower, node)
		return status
	}

	slices.SortFunc(p.lower, byImportance)
	protected := p.budgets.protectedFirst(p.lower)
	p.trial = candidate{victims: p.trial.victims[:0]}
	for i, other := range p.lower {
		p.cluster.PlaceAt(other, node)
		if diagnosis.Recheck(node) == nil {
			continue
		}
		p.cluster.Remove(other)
		p.trial.victims = append(p.trial.victims, other)
		if i < protected {
			p.trial.violations++
		}
	}
	p.placeBack(p.trial.victims, node)
	if len(p.trial.victims) == 0 {
		return needsNoVictim
	}
	slices.SortFunc(p.trial.victims, byImportance)
	return nil
}

func (p *plugin) placeBack(pods []*cluster.Pod, node cluster.NodeID) {
	for _, pod := range pods {
		p.cluster.PlaceAt(pod, node)
	}
}

// byImportance puts higher priority first, then the earlier start. Names settle what kube-scheduler leaves to chance.
func byImportance(a, b *cluster.Pod) int {
	if a.Priority != b.Priority {
		return cmp.Compare(b.Priority, a.Priority)
	}
	if order := compareStarts(a.StartTime, b.StartTime); order != 0 {
		return order
	}
	if a.Namespace != b.Namespace {
		return cmp.Compare(a.Namespace, b.Namespace)
	}
	return cmp.Compare(a.Name, b.Name)
}

// compareStarts takes a pod that has not started for the youngest.
func compareStarts(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// harm ranks candidates, by its fields in order.
type harm struct {
	violations  int
	topPriority int32
	priorities  int64 // each raised to be non-negative, so that one more victim never lowers the sum
	victims     int
	topStart    time.Time // of the most important victim; later is better
}

func (c *candidate) harm() harm {
	top := c.victims[0]
	h := harm{violations: c.violations, topPriority: top.Priority, victims: len(c.victims), topStart: top.StartTime}
	for _, victim := range c.victims {
		h.priorities += int64(victim.Priority) - math.MinInt32
	}
	return h
}

func (h harm) compare(other harm) int {
	return cmp.Or(
		cmp.Compare(h.violations, other.violations),
		cmp.Compare(h.topPriority, other.topPriority),
		cmp.Compare(h.priorities, other.priorities),
		cmp.Compare(h.victims, other.victims),
		compareStarts(other.topStart, h.topStart),
	)
}
