package apivalidation

import (
	"math"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// Pod validates a pod that is being created.
func Pod(pod *corev1.Pod) field.ErrorList {
	return validate(func(c *checker) {
		c.pod(pod)
		if len(pod.Spec.EphemeralContainers) > 0 {
			c.forbidden(c.root("spec").child("ephemeralContainers"), "cannot be set on create")
		}
		if pod.Spec.NodeName != "" && len(pod.Spec.SchedulingGates) > 0 {
			c.forbidden(c.root("spec").child("nodeName"), "cannot be set until all schedulingGates have been cleared")
		}
	})
}

func (c *checker) pod(pod *corev1.Pod) {
	c.metadata(&pod.ObjectMeta, true)
	c.podSpec(c.root("spec"), &pod.Spec)
}

func (c *checker) podSpec(at path, spec *corev1.PodSpec) {
	c.volumes(at.child("volumes"), spec.Volumes)
	c.containers(at, spec)
	c.podLevelResources(at, spec)
	c.policies(at, spec)
	c.references(at, spec)
	c.labels(at.child("nodeSelector"), spec.NodeSelector)
	c.affinity(at.child("affinity"), spec.Affinity)
	c.spreadConstraints(at.child("topologySpreadConstraints"), spec.TopologySpreadConstraints)
	c.schedulingGates(at.child("schedulingGates"), spec.SchedulingGates)
	for i := range spec.Tolerations {
		c.toleration(at.child("tolerations").index(i), &spec.Tolerations[i])
	}
	if spec.Overhead != nil {
		c.resources(at.child("overhead"), &corev1.ResourceRequirements{Limits: spec.Overhead}, (*checker).containerResourceName)
	}
}

func (c *checker) policies(at path, spec *corev1.PodSpec) {
	oneOf(c, at.child("restartPolicy"), spec.RestartPolicy,
		corev1.RestartPolicyAlways, corev1.RestartPolicyOnFailure, corev1.RestartPolicyNever)
	oneOf(c, at.child("dnsPolicy"), spec.DNSPolicy,
		corev1.DNSClusterFirstWithHostNet, corev1.DNSClusterFirst, corev1.DNSDefault, corev1.DNSNone)
	if spec.PreemptionPolicy != nil {
		oneOf(c, at.child("preemptionPolicy"), *spec.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	}
	if deadline := spec.ActiveDeadlineSeconds; deadline != nil && (*deadline < 1 || *deadline > math.MaxInt32) {
		invalid(c, at.child("activeDeadlineSeconds"), *deadline, validation.InclusiveRangeError(1, math.MaxInt32))
	}
}

// references checks the names of other objects.
func (c *checker) references(at path, spec *corev1.PodSpec) {
	optional := func(fieldName, name string) {
		if name != "" {
			c.dnsSubdomain(at.child(fieldName), name)
		}
	}
	optional("serviceAccountName", spec.ServiceAccountName)
	optional("nodeName", spec.NodeName)
	optional("priorityClassName", spec.PriorityClassName)
	if spec.RuntimeClassName != nil {
		c.dnsSubdomain(at.child("runtimeClassName"), *spec.RuntimeClassName)
	}
}

func (c *checker) volumes(list path, volumes []corev1.Volume) {
	seen := map[string]bool{}
	for i := range volumes {
		at, volume := list.index(i), &volumes[i]
		c.memberName(at.child("name"), volume.Name, seen)
		if claim := volume.PersistentVolumeClaim; claim != nil && claim.ClaimName == "" {
			c.required(at.child("persistentVolumeClaim").child("claimName"), "")
		}
		if volume.Ephemeral != nil && volume.Ephemeral.VolumeClaimTemplate == nil {
			c.required(at.child("ephemeral").child("volumeClaimTemplate"), "")
		}
	}
}

// memberName checks the name of a container or a volume.
func (c *checker) memberName(at path, name string, seen map[string]bool) {
	if name == "" {
		c.required(at, "")
		return
	}
	c.dnsLabel(at, name)
	c.unique(at, name, seen)
}

func (c *checker) schedulingGates(list path, gates []corev1.PodSchedulingGate) {
	seen := map[string]bool{}
	for i, gate := range gates {
		c.labelKey(list.index(i), gate.Name)
		c.unique(list.index(i), gate.Name, seen)
	}
}

func (c *checker) toleration(at path, t *corev1.Toleration) {
	operator := at.child("operator")
	if t.Key != "" {
		c.labelKey(at.child("key"), t.Key)
	} else if t.Operator != corev1.TolerationOpExists {
		invalid(c, operator, t.Operator, "operator must be Exists when `key` is empty, which means \"match all values and all keys\"")
	}
	if t.TolerationSeconds != nil && t.Effect != corev1.TaintEffectNoExecute {
		invalid(c, at.child("effect"), t.Effect, "effect must be 'NoExecute' when `tolerationSeconds` is set")
	}
	switch t.Operator {
	case corev1.TolerationOpEqual, "":
		if !isLabelValue(t.Value) {
			invalid(c, operator, t.Value, strings.Join(content.IsLabelValue(t.Value), ";"))
		}
	case corev1.TolerationOpExists:
		if t.Value != "" {
			invalid(c, operator, t.Value, "value must be empty when `operator` is 'Exists'")
		}
	default:
		oneOf(c, operator, t.Operator, corev1.TolerationOpEqual, corev1.TolerationOpExists)
	}
	if t.Effect != "" {
		c.taintEffect(at.child("effect"), t.Effect)
	}
}
