package topology

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

const (
	nodeEvents = engine.NodeAdded | engine.NodeUpdated | engine.NodeRemoved
	podEvents  = engine.PodAdded | engine.PodUpdated | engine.PodRemoved
)

func (*spread) WakesOn() engine.EventKind { return nodeEvents | podEvents | engine.ObjectChanged }

func (p *spread) Helps(pod *cluster.Pod, event engine.Event) bool {
	if event.Kind == engine.ObjectChanged {
		return len(pod.Object.Spec.TopologySpreadConstraints) == 0 && (namesSiblings(event.OldObject, pod) || namesSiblings(event.Object, pod))
	}
	if event.Kind&podEvents != 0 && !inNamespaceOf(pod, event.OldPod) && !inNamespaceOf(pod, event.Pod) {
		return false
	}
	var buffer [2]constraint
	constraints := p.constraints(buffer[:0], pod, corev1.DoNotSchedule)
	for i := range constraints {
		c := &constraints[i]
		if event.Kind&nodeEvents != 0 && c.nodes.disturbedBy(event.OldNode, event.Node) {
			return true
		}
		// One more pod helps too, if it raises the minimum.
		if event.Kind&podEvents != 0 && c.counts(pod, event.OldPod) != c.counts(pod, event.Pod) {
			return true
		}
	}
	return false
}

func inNamespaceOf(pod, other *cluster.Pod) bool {
	return other != nil && other.Namespace == pod.Namespace
}

func (c *constraint) counts(pod, other *cluster.Pod) bool {
	return inNamespaceOf(pod, other) && !other.Terminating && !isEmpty(c.selector) && labelsMatch(c.selector, other.Labels)
}

// disturbedBy reports whether a node may have entered, left or moved within the layout. Nil stands for absence.
func (s *layoutSpec) disturbedBy(old, node *corev1.Node) bool {
	if had, has := s.keysOn(old), s.keysOn(node); !had || !has {
		return had != has
	}
	choosy := len(s.nodeLabels) > 0 || s.nodeSelector != nil
	return old.Labels[s.topologyKey] != node.Labels[s.topologyKey] ||
		choosy && !maps.Equal(old.Labels, node.Labels) ||
		s.honourTaints && toleratesAll(s.tolerations, old.Spec.Taints) != toleratesAll(s.tolerations, node.Spec.Taints)
}

func (s *layoutSpec) keysOn(node *corev1.Node) bool {
	return node != nil && !slices.ContainsFunc(s.requiredKeys, func(name string) bool {
		_, ok := node.Labels[name]
		return !ok
	})
}

// namesSiblings reports whether the object has a say in the pod's default constraints.
func namesSiblings(object metav1.Object, pod *cluster.Pod) bool {
	switch object := object.(type) {
	case *corev1.Service:
		return serves(object, pod)
	case *corev1.ReplicationController, *appsv1.ReplicaSet, *appsv1.StatefulSet:
		return object.GetNamespace() == pod.Namespace && object.GetName() == controllerOf(pod.Object).Name
	}
	return false
}
