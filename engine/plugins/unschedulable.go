package plugins

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var (
	cordoned    = engine.Unresolvable("node(s) were unschedulable")
	cordonTaint = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
)

// nodeUnschedulable keeps pods off cordoned nodes.
type nodeUnschedulable struct{ cluster *cluster.Cluster }

func newNodeUnschedulable(c *cluster.Cluster) engine.Plugin { return nodeUnschedulable{c} }

func (nodeUnschedulable) Name() string { return NodeUnschedulable }

func (p nodeUnschedulable) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	return nil, skipUnless(p.cluster.Census().Cordoned > 0 && !tolerates(pod, &cordonTaint))
}

func (p nodeUnschedulable) Filter(_ *cluster.Pod, batch *engine.Batch) {
	isCordoned := p.cluster.Cordoned()
	for i, node := range batch.Nodes {
		if isCordoned[node] {
			batch.Reject(i, cordoned)
		}
	}
}

func (nodeUnschedulable) WakesOn() engine.EventKind { return engine.NodeAdded | engine.NodeUpdated }

func (nodeUnschedulable) Helps(_ *cluster.Pod, event engine.Event) bool {
	return opened(event, func(node *corev1.Node) bool { return !node.Spec.Unschedulable })
}
