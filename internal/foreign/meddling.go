package foreign

import (
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/internal/foreign/isolate"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/protofield"
)

var labelsField = protofield.In[corev1.Node]("metadata.labels")

// checkNewcomer stops a storm whose pods have no selector to keep them off a real node.
func (c *Cluster) checkNewcomer(change journal.Change) error {
	if c.facts.NodeSelector || change.Key.Resource() != nodes.Resource {
		return nil
	}
	if run, _ := labelsField.Lookup(change.Object, isolate.Label); string(run) != c.run.ID {
		return fmt.Errorf("the node %s has joined a cluster that had none: run again, and the pods will keep off it", protofield.Name.Bytes(change.Object))
	}
	return nil
}

// checkUndisturbed finds what neither the profile nor a scheduler did to the run's nodes and pods.
func (c *Cluster) checkUndisturbed(initial, changes []journal.Change) error {
	for _, change := range slices.Concat(initial, changes) {
		resource, _, name := change.Key.Split()
		deed := ""
		switch {
		case resource == nodes.Resource && c.planned[name] != nil:
			deed = nodeDeviation(c.planned[name], change)
		case resource == pods.Resource && change.Op == journal.Deleted && !c.hasRemoved(change.Key) && !wasPreempted(change.Object):
			deed = "deleted"
		}
		if deed != "" {
			return fmt.Errorf("something else on the cluster %s %s", deed, path.Clean(string(change.Key)))
		}
	}
	return nil
}

func nodeDeviation(planned *corev1.Node, change journal.Change) string {
	var node corev1.Node
	if node.Unmarshal(change.Object) != nil || change.Op == journal.Deleted {
		return "deleted"
	}
	for _, taint := range node.Spec.Taints {
		if !slices.ContainsFunc(planned.Spec.Taints, func(ours corev1.Taint) bool { return ours.MatchTaint(&taint) }) {
			return "put the taint " + taint.Key + " on"
		}
	}
	switch {
	case node.Spec.Unschedulable:
		return "cordoned"
	case len(node.Spec.Taints) < len(planned.Spec.Taints):
		return "took a taint off"
	case !labels.SelectorFromValidatedSet(planned.Labels).Matches(labels.Set(node.Labels)):
		return "relabelled"
	}
	return ""
}

func wasPreempted(object []byte) bool {
	var pod corev1.Pod
	return pod.Unmarshal(object) == nil &&
		slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Reason == corev1.PodReasonPreemptionByScheduler })
}
