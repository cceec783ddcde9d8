package explain

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
)

// gaps says what a snapshot lacks, before any manifest adds to it. A dump
// cannot tell a kind that was not asked for from one that has no objects.
type gaps struct {
	unreadable []string
	// lacks is by plural. It never holds a kind that an API server listed.
	lacks map[string]bool
	// oneNamespace is set if that namespace has all the pods.
	oneNamespace string
	sizeless     int
}

func gapsOf(s *Snapshot) gaps {
	g := gaps{unreadable: s.unreadable, lacks: map[string]bool{
		"pods":                   !has[*corev1.Pod](s),
		"namespaces":             !has[*corev1.Namespace](s),
		"services":               !has[*corev1.Service](s),
		"priorityclasses":        !has[*schedulingv1.PriorityClass](s),
		"poddisruptionbudgets":   !has[*policyv1.PodDisruptionBudget](s),
		"persistentvolumeclaims": !has[*corev1.PersistentVolumeClaim](s),
		"csinodes":               !has[*storagev1.CSINode](s),
		"storageclasses":         !has[*storagev1.StorageClass](s),
	}}
	for node := range all[*corev1.Node](s) {
		if len(node.Status.Allocatable) == 0 {
			g.sizeless++
		}
	}
	if s.whole {
		for plural := range g.lacks {
			g.lacks[plural] = slices.Contains(s.unreadable, plural)
		}
		return g
	}
	for pod := range all[*corev1.Pod](s) {
		if g.oneNamespace != "" && g.oneNamespace != pod.Namespace {
			g.oneNamespace = ""
			break
		}
		g.oneNamespace = pod.Namespace
	}
	return g
}

func (g gaps) warnings(manifests *Manifests) (n notes) {
	n.add(len(g.unreadable) > 0, "the API server would not list %s, so the verdicts take it that there are none", strings.Join(g.unreadable, ", "))
	n.add(g.lacks["pods"], "no pods were read, so every node counts as empty: add kubectl get pods -A")
	n.add(g.oneNamespace != "" && g.oneNamespace != "kube-system", "all the pods read are in the namespace %s, and others would take room too: did kubectl get have -A?", g.oneNamespace)
	n.add(g.sizeless > 0, "%s with no status.allocatable can take no pod", count(g.sizeless, "node"))
	n.add(g.lacks["services"], "no Services were read, which can change scores: pods that a Service selects are spread by default")
	n.add(g.lacks["priorityclasses"], "no PriorityClasses were read: a class takes its value from the pods that use it, and a global default is unknown")
	n.add(len(manifests.passedOver) > 0, "kinds in the manifests that were passed over: %s", strings.Join(manifests.passedOver, ", "))
	return n
}
