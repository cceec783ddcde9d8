package explain

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/manifest/dump"
)

// Cause is one thing that rules out some nodes of a pool. A node has the causes of its first failing plugin alone.
type Cause struct {
	Pool string `json:"pool,omitempty"`
	// Nodes counts those ruled out, of the pool's PoolNodes.
	Nodes     int    `json:"nodes"`
	PoolNodes int    `json:"poolNodes"`
	Plugin    string `json:"plugin"`
	// Reason is in kube-scheduler's words, and Detail is what those leave out.
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
	// Node is the one that comes closest to fitting, or else the first, and Example what holds there.
	Node    string `json:"node"`
	Example string `json:"example,omitempty"`

	distance int64
}

func (w *world) poolOf(node string) string {
	id, _ := w.cluster.Lookup(node)
	return dump.PoolOf(w.cluster.Node(id))
}

// finding is what a reason means on one node. Nodes with the same detail make one cause.
type finding struct {
	detail, example string
	distance        int64 // from fitting
}

// examiner words what a plugin's reason means on a node.
type examiner func(id cluster.NodeID, node *corev1.Node, reason string) finding

// examinerOf is asked only for a plugin that rejected a node, since some look through the whole cluster.
func (w *world) examinerOf(plugin string, pod *cluster.Pod) examiner {
	switch plugin {
	case "TaintToleration":
		return examineTaints(pod.Object)
	case "NodeAffinity":
		return examineNodeAffinity(pod.Object)
	case "NodePorts":
		return w.examinePorts(pod)
	case "NodeResourcesFit":
		return examineResources(pod)
	case "PodTopologySpread":
		return w.examineSpread(pod.Object)
	case "InterPodAffinity":
		return w.examinePodAffinity(pod)
	case "VolumeBinding", "VolumeZone", "VolumeRestrictions":
		return w.examineClaims(pod.Object, plugin)
	case "NodeVolumeLimits":
		return w.examineVolumeLimits
	case "NodeUnschedulable":
		return always("cordoned")
	case "NodeName":
		return always("spec.nodeName is " + pod.Object.Spec.NodeName)
	}
	return always("")
}

func always(detail string) examiner {
	return func(cluster.NodeID, *corev1.Node, string) finding { return finding{detail: detail} }
}

func (w *world) causes(pod *cluster.Pod, verdict *engine.Verdict) []Cause {
	type key struct{ pool, reason, detail string }
	causes, poolSizes, examiners := map[key]Cause{}, map[string]int{}, map[string]examiner{}
	for _, id := range w.cluster.Order() {
		node := w.cluster.Node(id)
		pool, plugin := w.poolOf(node.Name), verdict.RejectedBy[node.Name]
		poolSizes[pool]++
		for _, reason := range verdict.Rejected[node.Name].Reasons() {
			if examiners[plugin] == nil {
				examiners[plugin] = w.examinerOf(plugin, pod)
			}
			found := examiners[plugin](id, node, reason)
			k := key{pool, reason, found.detail}
			cause, seen := causes[k]
			if !seen || cmp.Or(cmp.Compare(found.distance, cause.distance), cmp.Compare(node.Name, cause.Node)) < 0 {
				cause = Cause{
					Pool: pool, Nodes: cause.Nodes, Plugin: plugin, Reason: reason,
					Detail: found.detail, Node: node.Name, Example: found.example, distance: found.distance,
				}
			}
			cause.Nodes++
			causes[k] = cause
		}
	}
	sorted := slices.SortedFunc(maps.Values(causes), func(a, b Cause) int {
		return cmp.Or(cmp.Compare(a.Pool, b.Pool), b.Nodes-a.Nodes, cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Detail, b.Detail))
	})
	for i := range sorted {
		sorted[i].PoolNodes = poolSizes[sorted[i].Pool]
	}
	return sorted
}
