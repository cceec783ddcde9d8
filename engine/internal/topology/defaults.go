package topology

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

var systemDefaults = []corev1.TopologySpreadConstraint{
	{TopologyKey: corev1.LabelHostname, MaxSkew: 3, WhenUnsatisfiable: corev1.ScheduleAnyway},
	{TopologyKey: corev1.LabelTopologyZone, MaxSkew: 5, WhenUnsatisfiable: corev1.ScheduleAnyway},
}

// siblings works out which pods a default constraint spreads a pod among.
type siblings struct {
	services     selectorIndex[*corev1.Service]
	controllers  *cluster.Table[*corev1.ReplicationController]
	replicaSets  *cluster.Table[*appsv1.ReplicaSet]
	statefulSets *cluster.Table[*appsv1.StatefulSet]

	serviceChanges uint64
}

func newSiblings(c *cluster.Cluster) *siblings {
	s := &siblings{
		services:     newSelectorIndex[*corev1.Service](),
		controllers:  cluster.TableOf[*corev1.ReplicationController](c),
		replicaSets:  cluster.TableOf[*appsv1.ReplicaSet](c),
		statefulSets: cluster.TableOf[*appsv1.StatefulSet](c),
	}
	cluster.TableOf[*corev1.Service](c).OnChange(s.serviceChanged)
	return s
}

func (s *siblings) serviceChanged(old, service *corev1.Service) {
	s.serviceChanges++
	s.services.remove(old)
	if service != nil && len(service.Spec.Selector) > 0 {
		labels := &metav1.LabelSelector{MatchLabels: service.Spec.Selector}
		s.services.add(service, selection{{labels: labels, namespaces: []string{service.Namespace}}})
	}
}

// revision rises whenever selector might answer otherwise.
func (s *siblings) revision() uint64 {
	return s.serviceChanges + s.controllers.Revision() + s.replicaSets.Revision() + s.statefulSets.Revision()
}

// selector returns what the pod's Services and its controller all select, or nil if they ask for nothing.
func (s *siblings) selector(pod *cluster.Pod) *metav1.LabelSelector {
	var labels map[string]string
	overlay := func(more map[string]string) {
		if labels == nil {
			labels = map[string]string{}
		}
		maps.Copy(labels, more)
	}
	for service := range s.services.candidates(pod.Shape) {
		if serves(service, pod) {
			overlay(service.Spec.Selector)
		}
	}

	var owned *metav1.LabelSelector
	switch owner := controllerOf(pod.Object); {
	case owner.APIVersion == "v1" && owner.Kind == "ReplicationController":
		if controller, ok := s.controllers.Get(pod.Namespace, owner.Name); ok {
			overlay(controller.Spec.Selector)
		}
	case owner.APIVersion == "apps/v1" && owner.Kind == "ReplicaSet":
		if set, ok := s.replicaSets.Get(pod.Namespace, owner.Name); ok {
			owned = set.Spec.Selector
		}
	case owner.APIVersion == "apps/v1" && owner.Kind == "StatefulSet":
		if set, ok := s.statefulSets.Get(pod.Namespace, owner.Name); ok {
			owned = set.Spec.Selector
		}
	}
	return both(labels, owned)
}

// both returns a selector that asks for labels and for all that other does, or nil if that is nothing. It takes labels over.
func both(labels map[string]string, other *metav1.LabelSelector) *metav1.LabelSelector {
	switch {
	case len(labels) == 0 && isEmpty(other):
		return nil
	case len(labels) == 0:
		return other
	}
	selector := &metav1.LabelSelector{MatchLabels: labels}
	if other == nil {
		return selector
	}
	selector.MatchExpressions = slices.Clone(other.MatchExpressions)
	for name, value := range other.MatchLabels {
		if have, ok := labels[name]; ok && have != value {
			selector.MatchExpressions = append(selector.MatchExpressions, equals(name, value))
		} else {
			labels[name] = value
		}
	}
	return selector
}

func serves(service *corev1.Service, pod *cluster.Pod) bool {
	return service.Namespace == pod.Namespace && labelsMatch(&metav1.LabelSelector{MatchLabels: service.Spec.Selector}, pod.Labels)
}

func controllerOf(pod *corev1.Pod) metav1.OwnerReference {
	for _, owner := range pod.OwnerReferences {
		if owner.Controller != nil && *owner.Controller {
			return owner
		}
	}
	return metav1.OwnerReference{}
}
