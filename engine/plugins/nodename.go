package plugins

import (
	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var wrongName = engine.Unresolvable("node(s) didn't match the requested node name")

// nodeName keeps a pod with spec.nodeName to that node.
type nodeName struct{ cluster *cluster.Cluster }

func newNodeName(c *cluster.Cluster) engine.Plugin { return nodeName{c} }

func (nodeName) Name() string { return NodeName }

func (nodeName) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	return nil, skipUnless(pod.Object.Spec.NodeName != "")
}

func (p nodeName) Filter(pod *cluster.Pod, batch *engine.Batch) {
	wanted, _ := p.cluster.Lookup(pod.Object.Spec.NodeName)
	for i, node := range batch.Nodes {
		if node != wanted {
			batch.Reject(i, wrongName)
		}
	}
}

func (nodeName) WakesOn() engine.EventKind { return engine.NodeAdded }

func (nodeName) Helps(pod *cluster.Pod, event engine.Event) bool {
	return event.Node.Name == pod.Object.Spec.NodeName
}
