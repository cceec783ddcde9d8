package plugins

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

const (
	requiredField     = "requiredDuringSchedulingIgnoredDuringExecution"
	affinityField     = "spec.affinity.podAffinity." + requiredField
	antiAffinityField = "spec.affinity.podAntiAffinity." + requiredField
)

// unenforced refuses the pods under a hard constraint that no built-in plugin
// enforces, which would otherwise be placed as if they had none.
type unenforced struct {
	// repellers holds the placed pods with required anti-affinity, which binds newcomers too.
	repellers map[*cluster.Shape]*repeller
}

type repeller struct {
	pods      int
	terms     []corev1.PodAffinityTerm
	selectors []labels.Selector // parallel to terms
}

func newUnenforced(c *cluster.Cluster) engine.Plugin {
	p := &unenforced{repellers: map[*cluster.Shape]*repeller{}}
	c.Observe(p)
	return p
}

func (*unenforced) Name() string { return "UnenforcedConstraints" }

func (p *unenforced) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	field := unenforcedField(pod)
	if field == "" && p.repelled(pod) {
		field = "a placed pod's " + antiAffinityField + ", which selects this pod"
	}
	if field == "" {
		return nil, nil
	}
	return nil, engine.Unresolvable("this scheduler does not enforce " + field)
}

func unenforcedField(pod *cluster.Pod) string {
	spec := &pod.Object.Spec
	switch {
	case pod.PodAffinity != nil && len(pod.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0:
		return affinityField
	case len(requiredAntiAffinity(pod)) > 0:
		return antiAffinityField
	case len(spec.ResourceClaims) > 0:
		return "spec.resourceClaims"
	}
	for i := range spec.TopologySpreadConstraints {
		if spec.TopologySpreadConstraints[i].WhenUnsatisfiable != corev1.ScheduleAnyway {
			return fmt.Sprintf("spec.topologySpreadConstraints[%d] with DoNotSchedule", i)
		}
	}
	for i := range spec.Volumes {
		if source := constrainingSource(&spec.Volumes[i].VolumeSource); source != "" {
			return fmt.Sprintf("spec.volumes[%d].%s", i, source)
		}
	}
	if field := hostPortField("containers", spec.Containers, spec.HostNetwork); field != "" {
		return field
	}
	return hostPortField("initContainers", spec.InitContainers, spec.HostNetwork)
}

// constrainingSource names a volume that limits where its pod can run.
func constrainingSource(v *corev1.VolumeSource) string {
	switch {
	case v.PersistentVolumeClaim != nil:
		return "persistentVolumeClaim"
	case v.Ephemeral != nil:
		return "ephemeral"
	case v.GCEPersistentDisk != nil:
		return "gcePersistentDisk"
	case v.AWSElasticBlockStore != nil:
		return "awsElasticBlockStore"
	case v.ISCSI != nil:
		return "iscsi"
	case v.RBD != nil:
		return "rbd"
	}
	return ""
}

func hostPortField(list string, containers []corev1.Container, hostNetwork bool) string {
	for i := range containers {
		for j, port := range containers[i].Ports {
			if port.HostPort > 0 || hostNetwork {
				return fmt.Sprintf("spec.%s[%d].ports[%d].hostPort", list, i, j)
			}
		}
	}
	return ""
}

func requiredAntiAffinity(pod *cluster.Pod) []corev1.PodAffinityTerm {
	if pod.PodAntiAffinity == nil {
		return nil
	}
	return pod.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
}

// repelled errs on the side of refusing: it takes a namespaceSelector to select every namespace.
func (p *unenforced) repelled(pod *cluster.Pod) bool {
	for owner, r := range p.repellers {
		for i, term := range r.terms {
			inScope := term.NamespaceSelector != nil || slices.Contains(term.Namespaces, pod.Namespace) ||
				len(term.Namespaces) == 0 && owner.Namespace == pod.Namespace
			if inScope && r.selectors[i].Matches(labels.Set(pod.Labels)) {
				return true
			}
		}
	}
	return false
}

func (p *unenforced) PodPlaced(pod *cluster.Pod) {
	terms := requiredAntiAffinity(pod)
	if len(terms) == 0 {
		return
	}
	r := p.repellers[pod.Shape]
	if r == nil {
		r = &repeller{terms: terms}
		for _, term := range terms {
			selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
			if err != nil {
				selector = labels.Everything()
			}
			r.selectors = append(r.selectors, selector)
		}
		p.repellers[pod.Shape] = r
	}
	r.pods++
}

func (p *unenforced) PodRemoved(pod *cluster.Pod) {
	if r := p.repellers[pod.Shape]; r != nil {
		if r.pods--; r.pods == 0 {
			delete(p.repellers, pod.Shape)
		}
	}
}

func (*unenforced) NodeJoined(cluster.NodeID)  {}
func (*unenforced) NodeLeaving(cluster.NodeID) {}

func (*unenforced) WakesOn() engine.EventKind { return engine.PodRemoved }

func (p *unenforced) Helps(pod *cluster.Pod, event engine.Event) bool {
	return len(requiredAntiAffinity(event.OldPod)) > 0 && unenforcedField(pod) == "" && !p.repelled(pod)
}
