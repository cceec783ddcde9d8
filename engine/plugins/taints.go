package plugins

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var tainted = engine.Unresolvable("node(s) had untolerated taint(s)")

// taintToleration keeps pods off nodes with hard taints that they do not
// tolerate, and prefers nodes with fewer such soft ones.
type taintToleration struct {
	cluster *cluster.Cluster
	// judged holds, by TaintSetID, what the current pod makes of each list of taints met so far.
	judged []taintVerdict
	cycle  uint64
}

type taintVerdict struct {
	cycle           uint64 // in which it was reached
	repels          bool
	discouragements int64
}

func newTaintToleration(c *cluster.Cluster) engine.Plugin { return &taintToleration{cluster: c} }

func (*taintToleration) Name() string { return TaintToleration }

func (p *taintToleration) PreFilter(*cluster.Pod) ([]string, *engine.Status) {
	p.forget()
	return nil, skipUnless(p.cluster.Census().HardTaints > 0)
}

func (p *taintToleration) Filter(pod *cluster.Pod, batch *engine.Batch) {
	sets := p.cluster.Taints().Nodes
	for i, node := range batch.Nodes {
		if p.verdict(pod, sets[node]).repels {
			batch.Reject(i, tainted)
		}
	}
}

func (p *taintToleration) Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	if p.cluster.Census().SoftTaints > 0 {
		p.forget()
		sets := p.cluster.Taints().Nodes
		for i, node := range nodes {
			scores[i] = p.verdict(pod, sets[node]).discouragements
		}
		engine.Normalize(scores)
	}
	for i, score := range scores {
		scores[i] = engine.MaxScore - score
	}
}

func (p *taintToleration) forget() {
	p.cycle++
	p.judged = append(p.judged, make([]taintVerdict, len(p.cluster.Taints().Sets)-len(p.judged))...)
}

func (p *taintToleration) verdict(pod *cluster.Pod, set cluster.TaintSetID) *taintVerdict {
	if p.judged[set].cycle != p.cycle {
		p.judge(pod, set)
	}
	return &p.judged[set]
}

func (p *taintToleration) judge(pod *cluster.Pod, set cluster.TaintSetID) {
	taints := p.cluster.Taints().Sets[set]
	p.judged[set] = taintVerdict{p.cycle, repels(taints, pod), discouragements(taints, pod)}
}

func (*taintToleration) WakesOn() engine.EventKind { return engine.NodeAdded | engine.NodeUpdated }

func (*taintToleration) Helps(pod *cluster.Pod, event engine.Event) bool {
	return opened(event, func(node *corev1.Node) bool { return !repels(node.Spec.Taints, pod) })
}

func repels(taints []corev1.Taint, pod *cluster.Pod) bool {
	for i := range taints {
		effect := taints[i].Effect
		if (effect == corev1.TaintEffectNoSchedule || effect == corev1.TaintEffectNoExecute) && !tolerates(pod, &taints[i]) {
			return true
		}
	}
	return false
}

func discouragements(taints []corev1.Taint, pod *cluster.Pod) (count int64) {
	for i := range taints {
		if taints[i].Effect == corev1.TaintEffectPreferNoSchedule && !tolerates(pod, &taints[i]) {
			count++
		}
	}
	return count
}

func tolerates(pod *cluster.Pod, taint *corev1.Taint) bool {
	const numericOperators = false // they came after Kubernetes 1.34
	tolerations := pod.Object.Spec.Tolerations
	for i := range tolerations {
		if tolerations[i].ToleratesTaint(klog.Logger{}, taint, numericOperators) {
			return true
		}
	}
	return false
}
