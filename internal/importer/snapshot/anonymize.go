package snapshot

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apidefaults"
)

// anonymize renames all that was kept, in place.
func (a *aliases) anonymize(c *cluster) {
	var terms []corev1.NodeSelectorTerm
	for _, volume := range only[*corev1.PersistentVolume](c.objects) {
		terms = append(terms, volumeTerms(volume)...)
	}
	for _, p := range slices.Concat(c.pods, c.pending) {
		terms = append(terms, nodeTerms(&p.Spec)...)
	}
	for _, term := range terms {
		for _, r := range term.MatchExpressions {
			if r.Operator == corev1.NodeSelectorOpGt || r.Operator == corev1.NodeSelectorOpLt {
				a.compared[r.Key] = true
			}
		}
	}
	// Names go first, so that they get their own stems and not that of a label's value.
	for _, node := range c.nodes {
		node.Name = a.word("node", node.Name)
	}
	for _, p := range c.pods {
		a.word("ns", p.Namespace)
		p.family, p.node = a.word("app", p.family), a.word("node", p.node)
	}
	for _, node := range c.nodes {
		a.node(node)
	}
	for _, object := range c.objects {
		a.object(object)
	}
	for _, p := range c.pods {
		a.pod(p.Pod)
	}
	c.say("Names, images and labels are replaced. Amounts, ports, a few well-known keys and numbers that a rule compares are not.")
}

func (a *aliases) node(node *corev1.Node) {
	node.Labels, node.Status.Allocatable = a.labels(node.Labels), a.resources(node.Status.Allocatable)
	for i := range node.Spec.Taints {
		taint := &node.Spec.Taints[i]
		taint.Key, taint.Value = a.key(taint.Key), a.value(taint.Key, taint.Value)
	}
	for _, image := range node.Status.Images {
		for i, name := range image.Names {
			image.Names[i] = a.image(name)
		}
	}
}

func (a *aliases) pod(pod *corev1.Pod) {
	spec := &pod.Spec
	pod.Namespace, pod.Labels, spec.NodeSelector = a.word("ns", pod.Namespace), a.labels(pod.Labels), a.labels(spec.NodeSelector)
	for i := range pod.OwnerReferences {
		a.owner(&pod.OwnerReferences[i])
	}
	if apidefaults.SystemPriorityClass(spec.PriorityClassName) == nil {
		spec.PriorityClassName = a.word("priority", spec.PriorityClassName)
	}
	for _, list := range amountsOf(spec) {
		*list = a.resources(*list)
	}
	for _, container := range containersOf(spec) {
		container.Image = a.image(container.Image)
		for i := range container.Ports {
			container.Ports[i].HostIP = a.address(container.Ports[i].HostIP)
		}
	}
	for i := range spec.Volumes {
		a.volumeSource(&spec.Volumes[i].VolumeSource)
	}
	for i := range spec.Tolerations {
		toleration := &spec.Tolerations[i]
		toleration.Key, toleration.Value = a.key(toleration.Key), a.value(toleration.Key, toleration.Value)
	}
	for i := range spec.TopologySpreadConstraints {
		spread := &spec.TopologySpreadConstraints[i]
		spread.TopologyKey = a.key(spread.TopologyKey)
		a.selector(spread.LabelSelector)
	}
	a.nodeTerms(nodeTerms(spec))
	for _, term := range podTerms(spec) {
		term.TopologyKey = a.key(term.TopologyKey)
		a.selector(term.LabelSelector)
		a.selector(term.NamespaceSelector)
		for i, namespace := range term.Namespaces {
			term.Namespaces[i] = a.word("ns", namespace)
		}
	}
}

func (a *aliases) owner(owner *metav1.OwnerReference) {
	switch {
	case isReplicator(*owner):
		owner.Name = a.word("owner", owner.Name)
	case !slices.Contains([]string{"Job", "Node", "DaemonSet"}, owner.Kind):
		owner.APIVersion, owner.Kind, owner.Name = "example.com/v1", "Controller", "controller"
	case owner.APIVersion != "v1" && owner.APIVersion != "batch/v1":
		owner.APIVersion = "example.com/v1"
	}
	owner.UID = types.UID(owner.Name)
}

func (a *aliases) selector(selector *metav1.LabelSelector) {
	if selector == nil {
		return
	}
	selector.MatchLabels = a.labels(selector.MatchLabels)
	for i := range selector.MatchExpressions {
		r := &selector.MatchExpressions[i]
		r.Key = a.requirement(r.Key, r.Values)
	}
}

func (a *aliases) nodeTerms(terms []corev1.NodeSelectorTerm) {
	for _, term := range terms {
		for i := range term.MatchExpressions {
			r := &term.MatchExpressions[i]
			r.Key = a.requirement(r.Key, r.Values)
		}
		for _, r := range term.MatchFields {
			for i, node := range r.Values {
				r.Values[i] = a.word("node", node)
			}
		}
	}
}
