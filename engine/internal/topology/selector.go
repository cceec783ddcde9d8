package topology

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

type namespaceTable = *cluster.Table[*corev1.Namespace]

// podSelector selects pods by their labels and namespace. It reads the API's
// types as they are, since parsing one costs more than the rest of a PreFilter.
type podSelector struct {
	labels *metav1.LabelSelector // nil selects nothing
	// A pod's namespace must be listed, or else selected.
	namespaces        []string
	namespaceSelector *metav1.LabelSelector
	// held marks a placed pod's term. To it, a namespace without an object has
	// no labels; the incoming pod's terms do not find such a namespace by labels at all.
	held bool
}

// termSelector returns the selector of a term that belongs to a pod in the namespace home.
func termSelector(term *corev1.PodAffinityTerm, home string) podSelector {
	s := podSelector{labels: term.LabelSelector, namespaces: term.Namespaces, namespaceSelector: term.NamespaceSelector}
	if len(s.namespaces) == 0 && s.namespaceSelector == nil {
		s.namespaces = []string{home}
	}
	return s
}

func (s *podSelector) selects(pod *cluster.Shape, known namespaceTable) bool {
	if !labelsMatch(s.labels, pod.Labels) {
		return false
	}
	if slices.Contains(s.namespaces, pod.Namespace) {
		return true
	}
	namespace, _ := known.Get("", pod.Namespace)
	return s.selectsNamespace(namespace)
}

// selectsNamespace applies namespaceSelector; nil stands for a namespace without an object.
func (s *podSelector) selectsNamespace(namespace *corev1.Namespace) bool {
	if namespace != nil {
		return labelsMatch(s.namespaceSelector, namespace.Labels)
	}
	return labelsMatch(s.namespaceSelector, nil) && (s.held || isEmpty(s.namespaceSelector))
}

func (s *podSelector) validate() error {
	if _, err := metav1.LabelSelectorAsSelector(s.labels); err != nil {
		return fmt.Errorf("labelSelector: %w", err)
	}
	if _, err := metav1.LabelSelectorAsSelector(s.namespaceSelector); err != nil {
		return fmt.Errorf("namespaceSelector: %w", err)
	}
	return nil
}

// selection holds the pods that all its selectors select. It has at least one.
type selection []podSelector

func (s selection) holds(pod *cluster.Shape, known namespaceTable) bool {
	for i := range s {
		if !s[i].selects(pod, known) {
			return false
		}
	}
	return true
}

func isEmpty(selector *metav1.LabelSelector) bool {
	return selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0
}

func labelsMatch(selector *metav1.LabelSelector, labels map[string]string) bool {
	if selector == nil {
		return false
	}
	for key, want := range selector.MatchLabels {
		if value, ok := labels[key]; !ok || value != want {
			return false
		}
	}
	for i := range selector.MatchExpressions {
		if !meets(&selector.MatchExpressions[i], labels) {
			return false
		}
	}
	return true
}

func meets(r *metav1.LabelSelectorRequirement, labels map[string]string) bool {
	value, present := labels[r.Key]
	switch r.Operator {
	case metav1.LabelSelectorOpIn:
		return present && slices.Contains(r.Values, value)
	case metav1.LabelSelectorOpNotIn:
		return !present || !slices.Contains(r.Values, value)
	case metav1.LabelSelectorOpExists:
		return present
	case metav1.LabelSelectorOpDoesNotExist:
		return !present
	}
	return false
}

func equals(key, value string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}}
}
