package snapshot

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/human"
)

// notes go into the profile, so none that is written before the anonymizing may name anything.
type notes []string

func (n *notes) say(format string, args ...any) { *n = append(*n, fmt.Sprintf(format, args...)) }

// count says nothing of 0.
func (n *notes) count(number int, noun, format string) {
	if number > 0 {
		n.say(format, human.Plural(number, noun))
	}
}

// some lists the first few names.
func some(names []string) string {
	const most = 5
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:most], ", "), human.Count(len(names)-most))
}

// lacks says that a supporting kind may be missing. A dump cannot tell one that was not asked for from one that has no objects.
func (in *intake) lacks(kind string) bool {
	if !in.live {
		return in.counts[kind] == 0
	}
	return slices.ContainsFunc(apikinds.Supporting, func(k apikinds.Kind) bool { return k.Kind == kind && slices.Contains(in.unreadable, k.Plural) })
}

// noteGaps says what the snapshot lacks, where that can matter to its pods.
func (c *cluster) noteGaps(in *intake) {
	var orphans, otherScheduler, sizeless int
	var claims, selectsNamespaces bool
	namespaces := map[string]bool{}
	for _, p := range c.pods {
		namespaces[p.Namespace] = true
		claims = claims || len(p.Spec.Volumes) > 0
		selectsNamespaces = selectsNamespaces || slices.ContainsFunc(podTerms(&p.Spec), func(term *corev1.PodAffinityTerm) bool { return term.NamespaceSelector.Size() > 0 })
		if owner := p.owner(); isReplicator(owner) && p.tie != daemon && !in.has(owner.Kind, p.Namespace, owner.Name) {
			orphans++
		}
		if p.otherScheduler {
			otherScheduler++
		}
	}
	for _, node := range c.nodes {
		if node.Status.Allocatable.Pods().IsZero() {
			sizeless++
		}
	}
	hasImages := slices.ContainsFunc(c.nodes, func(node *corev1.Node) bool { return len(node.Status.Images) > 0 })
	for _, gap := range []struct {
		holds bool
		note  string
	}{
		{len(in.unreadable) > 0, "The API server would not list " + strings.Join(in.unreadable, ", ") + ", so the profile has none."},
		{len(in.pods) == 0 && !in.live, "No pods were read, so every node is empty: add kubectl get pods -A."},
		{len(namespaces) == 1 && !namespaces[metav1.NamespaceSystem] && !in.live, "All the pods read are in one namespace, and others would take room too: did kubectl get have -A?"},
		{!hasImages, "No node lists its images in status.images, so none is preferred for having a pod's image."},
		{in.lacks("PriorityClass"), "No PriorityClasses were read, so each pod keeps its own priority, and a global default is unknown: add kubectl get pc."},
		{in.lacks("Service"), "No Services were read, so none spreads the pods that it selects: add kubectl get svc -A."},
		{in.lacks("PodDisruptionBudget"), "No PodDisruptionBudgets were read, so none holds back a preemption or a drain: add kubectl get pdb -A."},
		{in.lacks("Namespace") && selectsNamespaces, "No Namespaces were read, so a namespaceSelector sees only their names: add kubectl get ns."},
		{in.lacks("CSINode") && claims, "No CSINodes were read, so no node has a limit on attached volumes: add kubectl get csinodes."},
		{in.lacks("StorageClass") && claims, "No StorageClasses were read, so no new claim gets a volume: add kubectl get sc."},
	} {
		if gap.holds {
			c.notes = append(c.notes, gap.note)
		}
	}
	c.count(orphans, "pod", "The owners of %s were not read, so their copies lose the default spreading: add kubectl get rs,sts,rc -A.")
	c.count(otherScheduler, "pod", "Handed to the scheduler under test: %s that named another.")
	c.count(sizeless, "node", "Able to take no pod, for want of status.allocatable: %s.")
}
