package explain

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/engine/cluster"
)

// examineSpread asks the engine which constraint rules out a node, by loosening all the others.
func (w *world) examineSpread(pod *corev1.Pod) examiner {
	var hard []corev1.TopologySpreadConstraint
	var rejectors []map[string]string
	for i, constraint := range pod.Spec.TopologySpreadConstraints {
		if constraint.WhenUnsatisfiable != corev1.DoNotSchedule {
			continue
		}
		loose := pod.DeepCopy()
		for j := range loose.Spec.TopologySpreadConstraints {
			if j != i {
				loose.Spec.TopologySpreadConstraints[j].MaxSkew = 1 << 30
			}
		}
		loose.Spec.PreemptionPolicy = new(corev1.PreemptNever)
		verdict, _ := w.frameworks[pod.Spec.SchedulerName].Explain(w.cluster.NewPod(loose)) // a failure leaves the reason without detail
		hard, rejectors = append(hard, constraint), append(rejectors, verdict.RejectedBy)
	}
	if len(hard) == 0 {
		return always("a default constraint of the scheduler's configuration")
	}
	return func(_ cluster.NodeID, node *corev1.Node, reason string) finding {
		missing := strings.Contains(reason, "missing required label")
		for i, constraint := range hard {
			switch _, labelled := node.Labels[constraint.TopologyKey]; {
			case missing && !labelled:
				return finding{detail: "no label " + constraint.TopologyKey}
			case !missing && rejectors[i][node.Name] == "PodTopologySpread":
				detail := fmt.Sprintf("one more pod with %s would exceed maxSkew %d over %s", wordSelector(constraint.LabelSelector), constraint.MaxSkew, constraint.TopologyKey)
				if constraint.MinDomains != nil {
					detail += fmt.Sprintf(", with minDomains %d", *constraint.MinDomains)
				}
				return finding{detail: detail, example: hasLabel(node, constraint.TopologyKey)}
			}
		}
		return finding{}
	}
}

// conflicts holds, for each topology key and value, a pod there that an anti-affinity term sets against the new one.
type conflicts map[[2]string]conflict

type conflict struct {
	pod  *cluster.Pod
	term *corev1.PodAffinityTerm
}

func (c conflicts) note(node *corev1.Node, pod *cluster.Pod, term *corev1.PodAffinityTerm) {
	if value, found := node.Labels[term.TopologyKey]; found {
		domain := [2]string{term.TopologyKey, value}
		if first, taken := c[domain]; !taken || podName(pod) < podName(first.pod) {
			c[domain] = conflict{pod, term}
		}
	}
}

func (c conflicts) examine(node *corev1.Node, format string) (found finding) {
	for key, value := range node.Labels {
		if first, taken := c[[2]string{key, value}]; taken {
			detail := fmt.Sprintf(format, wordSelector(first.term.LabelSelector), key)
			if found.detail == "" || detail < found.detail {
				found = finding{detail: detail, example: "shares it with " + podName(first.pod)}
			}
		}
	}
	return found
}

func (w *world) examinePodAffinity(pod *cluster.Pod) examiner {
	own, others, selects := conflicts{}, conflicts{}, w.termMatcher()
	for _, id := range w.cluster.Order() {
		for _, placed := range w.cluster.Pods(id) {
			for i, terms := 0, repelling(pod); i < len(terms); i++ {
				if selects(&terms[i], pod, placed) {
					own.note(w.cluster.Node(id), placed, &terms[i])
				}
			}
			for i, terms := 0, repelling(placed); i < len(terms); i++ {
				if selects(&terms[i], placed, pod) {
					others.note(w.cluster.Node(id), placed, &terms[i])
				}
			}
		}
	}
	return func(_ cluster.NodeID, node *corev1.Node, reason string) finding {
		switch {
		case strings.Contains(reason, "existing pods"):
			return others.examine(node, "a placed pod keeps pods with %s out of its %s")
		case strings.Contains(reason, "anti-affinity"):
			return own.examine(node, "a pod with %s is in the same %s")
		case pod.PodAffinity == nil:
			return finding{}
		}
		var needs []string
		for _, term := range pod.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution {
			if _, labelled := node.Labels[term.TopologyKey]; !labelled {
				return finding{detail: "no label " + term.TopologyKey}
			}
			needs = append(needs, fmt.Sprintf("with %s in the same %s", wordSelector(term.LabelSelector), term.TopologyKey))
		}
		return finding{detail: "needs a pod " + strings.Join(needs, ", and ")}
	}
}

func wordSelector(selector *metav1.LabelSelector) string {
	if selector != nil && selector.Size() == 0 {
		return "any labels"
	}
	return metav1.FormatLabelSelector(selector)
}

func repelling(pod *cluster.Pod) []corev1.PodAffinityTerm {
	if pod.PodAntiAffinity == nil {
		return nil
	}
	return pod.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// termMatcher returns a test of whether the owner's term selects a pod. It compiles each selector once.
func (w *world) termMatcher() func(term *corev1.PodAffinityTerm, owner, pod *cluster.Pod) bool {
	compiled := map[*metav1.LabelSelector]labels.Selector{}
	matches := func(source *metav1.LabelSelector, set labels.Set) bool {
		selector, known := compiled[source]
		if !known {
			selector, _ = metav1.LabelSelectorAsSelector(source) // nil if malformed
			compiled[source] = selector
		}
		return selector != nil && selector.Matches(set)
	}
	namespaces := cluster.TableOf[*corev1.Namespace](w.cluster)
	return func(term *corev1.PodAffinityTerm, owner, pod *cluster.Pod) bool {
		if !matches(term.LabelSelector, pod.Labels) {
			return false
		}
		if len(term.Namespaces) == 0 && term.NamespaceSelector == nil {
			return owner.Namespace == pod.Namespace
		}
		namespace, found := namespaces.Get("", pod.Namespace)
		return slices.Contains(term.Namespaces, pod.Namespace) || found && matches(term.NamespaceSelector, namespace.Labels)
	}
}
