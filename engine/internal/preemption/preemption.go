// Package preemption is the DefaultPreemption plugin: it picks pods of lower
// priority whose eviction would make room for one that fits nowhere.
package preemption

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/tally"
)

const prefix = "preemption: "

var (
	neverPreempts = engine.Unschedulable(prefix + "not eligible due to preemptionPolicy=Never.")
	awaitsVictims = engine.Unschedulable(prefix + "not eligible due to a terminating pod on the nominated node.")
	notHelpful    = engine.Unresolvable("Preemption is not helpful for scheduling")
	noVictims     = engine.Unresolvable("No preemption victims found for incoming pod")
	needsNoVictim = engine.Error(errors.New("a filter rejected the node, but accepts it unchanged"))
)

type plugin struct {
	cluster             *cluster.Cluster
	budgets             *budgets
	percentage, minimum int

	// Buffers, reused from pod to pod.
	curable []cluster.NodeID
	lower   []*cluster.Pod
	trial   candidate
}

// New returns the plugin's constructor. The arguments must be defaulted and valid.
func New(args configv1.DefaultPreemptionArgs) func(*cluster.Cluster) engine.Plugin {
	return func(c *cluster.Cluster) engine.Plugin {
		return &plugin{
			cluster:    c,
			budgets:    newBudgets(c),
			percentage: int(*args.MinCandidateNodesPercentage),
			minimum:    int(*args.MinCandidateNodesAbsolute),
		}
	}
}

func (*plugin) Name() string { return "DefaultPreemption" }

func (p *plugin) PostFilter(pod *cluster.Pod, diagnosis *engine.Diagnosis) (string, *engine.Status) {
	if status := p.ineligible(pod, diagnosis); status != nil {
		return "", status
	}
	var hopeless tally.Tally[*engine.Status]
	p.curable = p.curable[:0]
	anyLower := p.cluster.HasPodsBelow(pod.Priority)
	for node, status := range diagnosis.Rejections() {
		switch {
		case !status.Resolvable():
			hopeless.Add(notHelpful)
		case anyLower:
			p.curable = append(p.curable, node)
		default:
			hopeless.Add(noVictims)
		}
	}
	best := p.search(pod, diagnosis, &hopeless)
	if len(best) == 0 {
		diagnosis.Withdraw()
		return "", engine.Unschedulable(prefix + hopeless.String())
	}
	diagnosis.Evict(best[0], best[1:]...)
	return p.cluster.Name(best[0][0].Node), nil
}

func (p *plugin) ineligible(pod *cluster.Pod, diagnosis *engine.Diagnosis) *engine.Status {
	if policy := pod.Object.Spec.PreemptionPolicy; policy != nil && *policy == corev1.PreemptNever {
		return neverPreempts
	}
	nominated, ok := p.cluster.Lookup(diagnosis.Nominated)
	if !ok || !slices.ContainsFunc(p.cluster.Pods(nominated), func(other *cluster.Pod) bool {
		return other.Preempted && other.Priority < pod.Priority
	}) {
		return nil
	}
	for node, status := range diagnosis.Rejections() {
		if node == nominated && status.Resolvable() {
			return awaitsVictims
		}
	}
	return nil
}

// search returns the victims on the best node of a sample. Under Explain it
// tries every node, and returns those of each node that is as good as the best.
func (p *plugin) search(pod *cluster.Pod, diagnosis *engine.Diagnosis, hopeless *tally.Tally[*engine.Status]) (best [][]*cluster.Pod) {
	nodes, sampling := len(p.curable), diagnosis.Random != nil
	offset, sought := 0, nodes
	if sampling && nodes > 0 {
		offset, sought = diagnosis.Random.IntN(nodes), max(1, p.minimum, nodes*p.percentage/100)
	}
	var lowest harm
	var harmless, violating int
	for i := 0; i < nodes && (harmless == 0 || harmless+violating < sought); i++ {
		if status := p.try(pod, diagnosis, p.curable[(offset+i)%nodes]); status != nil {
			hopeless.Add(status)
			continue
		}
		switch {
		case p.trial.violations == 0:
			harmless++
		case violating == sought: // kube-scheduler keeps no more of these
			continue
		default:
			violating++
		}
		harm := p.trial.harm()
		switch order := harm.compare(lowest); {
		case len(best) == 0 || order < 0:
			best, lowest = append(best[:0], slices.Clone(p.trial.victims)), harm
		case order == 0 && !sampling:
			best = append(best, slices.Clone(p.trial.victims))
		}
	}
	return best
}
