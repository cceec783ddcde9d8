package kubelets

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulinghelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/internal/protofield"
)

// warning is why a pod is rejected, or what is wrong with it.
type warning struct{ reason, message string }

func predicateFailed(name, text string) *warning {
	return &warning{name, fmt.Sprintf("Predicate %s failed: %s", name, text)}
}

// judge returns the first reason not to run a pod here, or nil.
func (n *node) judge(object *corev1.Pod, d *demand) (*warning, error) {
	facts, err := n.facts()
	if err != nil {
		return nil, err
	}
	for _, request := range d.requests {
		capacity, listed := facts.allocatable.of(request.name)
		used, _ := n.used.of(request.name)
		if request.value > capacity-used && (listed || !isExtended(request.name)) {
			return &warning{"OutOf" + string(request.name), fmt.Sprintf(
				"Node didn't have enough resource: %s, requested: %d, used: %d, capacity: %d", request.name, request.value, used, capacity)}, nil
		}
	}
	if suits, err := n.suitsAffinityOf(object); err != nil || !suits {
		return predicateFailed("NodeAffinity", "node(s) didn't match Pod's node affinity/selector"), err
	}
	if len(d.ports) > 0 && slices.ContainsFunc(n.pods, func(other *pod) bool { return other.holds != nil && d.sharesPortWith(other.holds) }) {
		return predicateFailed("NodePorts", "node(s) didn't have free ports for the requested pod ports"), nil
	}
	if _, untolerated := schedulinghelper.FindMatchingUntoleratedTaint(klog.Logger{}, facts.noExecute, object.Spec.Tolerations, nil, false); untolerated {
		return predicateFailed("TaintToleration", "node(s) had taints that the pod didn't tolerate"), nil
	}
	return nil, nil
}

var nodeMetadata = protofield.In[corev1.Node]("metadata")

// suitsAffinityOf decodes the node's labels only for a pod that asks: kept for every node, they would outweigh all else.
func (n *node) suitsAffinityOf(object *corev1.Pod) (bool, error) {
	if spec := &object.Spec; len(spec.NodeSelector) == 0 && (spec.Affinity == nil || spec.Affinity.NodeAffinity == nil) {
		return true, nil
	}
	var labelled corev1.Node
	if err := labelled.ObjectMeta.Unmarshal(nodeMetadata.Bytes(n.stored)); err != nil {
		return false, err
	}
	suits, _ := nodeaffinity.GetRequiredNodeAffinity(object).Match(&labelled) // A term that does not parse matches nothing.
	return suits, nil
}
