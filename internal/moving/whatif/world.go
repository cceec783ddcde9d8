// Package whatif lets controllers try changes on a copy of the cluster, judged by the engine's plugins.
package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

// World is a snapshot as it is about to be: terminating pods are gone, and
// nominated ones are on their nodes. Every pod in it keeps its Object.
type World struct {
	*cluster.Cluster
	// Unschedulable pods were refused by the scheduler, and Untried ones await its verdict. Neither are placed.
	Unschedulable, Untried []*corev1.Pod

	frameworks map[string]*engine.Framework
	// fallback judges the pods of a scheduler that was given no configuration.
	fallback *engine.Framework
}

// New loads a snapshot under a scheduler's configuration, which may be nil.
func New(config *configv1.KubeSchedulerConfiguration, snapshot moving.Snapshot) (*World, error) {
	w := &World{Cluster: cluster.New(), frameworks: map[string]*engine.Framework{}}
	// Another scheduler may have settings that the engine refuses. The rest still apply.
	settings, refusals := schedconfig.Resolve(config, schedconfig.Host{})
	for _, profile := range settings.Profiles {
		framework, err := engine.NewFramework(w.Cluster, profile)
		if err != nil {
			return nil, errors.Join(refusals, err)
		}
		w.frameworks[profile.SchedulerName], w.fallback = framework, cmp.Or(w.fallback, framework)
	}
	if w.fallback == nil {
		return nil, fmt.Errorf("the engine can follow no profile of the scheduler's configuration: %w", refusals)
	}
	for _, object := range snapshot.Objects {
		w.SetObject(object)
	}
	for _, node := range snapshot.Nodes {
		w.SetNode(node)
	}
	for _, pod := range snapshot.Pods {
		w.load(pod)
	}
	return w, nil
}

func (w *World) load(pod *corev1.Pod) {
	nominated, isNominated := w.Lookup(pod.Status.NominatedNodeName)
	switch {
	case pod.DeletionTimestamp != nil, len(pod.Spec.SchedulingGates) > 0:
	case pod.Spec.NodeName != "":
		w.Place(w.NewPod(pod), pod.Spec.NodeName)
	case isNominated:
		w.PlaceAt(w.NewPod(pod), nominated)
	case IsUnschedulable(pod):
		w.Unschedulable = append(w.Unschedulable, pod)
	default:
		w.Untried = append(w.Untried, pod)
	}
}

func (w *World) frameworkOf(pod *cluster.Pod) *engine.Framework {
	return cmp.Or(w.frameworks[pod.Object.Spec.SchedulerName], w.fallback)
}

// Objection says which filter keeps an unplaced pod off a node, or is nil.
func (w *World) Objection(pod *cluster.Pod, node cluster.NodeID) *engine.Objection {
	return w.frameworkOf(pod).Admit(pod, node, func(*cluster.Pod) bool { return false })
}

// Feasible lists the nodes that an unplaced pod fits. One that a plugin fails on fits none.
func (w *World) Feasible(pod *cluster.Pod) []cluster.NodeID {
	nodes, _, _ := w.frameworkOf(pod).Rank(pod)
	return slices.Clone(nodes)
}

// Best lists the feasible nodes that share the highest score.
func (w *World) Best(pod *cluster.Pod) (best []cluster.NodeID) {
	nodes, totals, err := w.frameworkOf(pod).Rank(pod)
	if err != nil || len(nodes) == 0 {
		return nil
	}
	highest := slices.Max(totals)
	for i, node := range nodes {
		if totals[i] == highest {
			best = append(best, node)
		}
	}
	return best
}

// Cordon sets a node's spec.unschedulable, and the taint that follows from it.
func (w *World) Cordon(id cluster.NodeID, cordoned bool) {
	node := *w.Node(id)
	node.Spec.Unschedulable = cordoned
	node.Spec.Taints = slices.DeleteFunc(slices.Clone(node.Spec.Taints), func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnschedulable })
	if cordoned {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule})
	}
	w.SetNode(&node)
}

// Successor is the unplaced pod that would replace a bound one. A pod that is only assumed on its node is its own.
func (w *World) Successor(pod *cluster.Pod) *cluster.Pod {
	if pod.Object.Spec.NodeName == "" {
		return pod
	}
	fresh := *pod.Object
	fresh.Spec.NodeName, fresh.Status = "", corev1.PodStatus{}
	return w.NewPod(&fresh)
}

// Vacate cordons a node and moves these of its pods to the nodes that score best. If one finds none, nothing changes.
func (w *World) Vacate(node cluster.NodeID, pods []*cluster.Pod) bool {
	pods = slices.SortedFunc(slices.Values(pods), func(a, b *cluster.Pod) int {
		more := func(resource int) int { return cmp.Compare(b.Requests[resource].Amount, a.Requests[resource].Amount) }
		return cmp.Or(more(cluster.CPU), more(cluster.Memory), cmp.Compare(a.Name, b.Name))
	})
	wasCordoned := w.Cordoned()[node]
	w.Cordon(node, true)
	for _, pod := range pods {
		w.Remove(pod)
	}
	var moved []*cluster.Pod
	for _, pod := range pods {
		successor := w.Successor(pod)
		best := w.Best(successor)
		// A pod may tolerate a cordon, and would then come back.
		if len(best) == 0 || slices.ContainsFunc(best, func(to cluster.NodeID) bool { return w.Cordoned()[to] }) {
			break
		}
		w.PlaceAt(successor, best[0])
		moved = append(moved, successor)
	}
	if len(moved) == len(pods) {
		return true
	}
	for _, pod := range moved {
		w.Remove(pod)
	}
	for _, pod := range pods {
		w.PlaceAt(pod, node)
	}
	w.Cordon(node, wasCordoned)
	return false
}
