package snapshot

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	resourcehelper "k8s.io/component-helpers/resource"
)

// pod is a template, and what sets one pod of it apart.
type pod struct {
	*corev1.Pod
	// family is what the pod and its like are called.
	family, node                          string
	finished, terminating, otherScheduler bool
	// started is in seconds since 1970, or 0.
	started int64
	// tie is empty if a copy of the pod is work that a scheduler could be given.
	tie tie
}

// tie is why a pod cannot be copied into the storm.
type tie string

const (
	daemon  tie = "of DaemonSets"
	static  tie = "that a kubelet runs by itself"
	pinned  tie = "that must be on named nodes"
	ownDisk tie = "with a claim or a disk that others cannot share"
	devices tie = "with dynamically allocated devices, which are not imported"
)

var ties = []tie{daemon, static, pinned, ownDisk, devices}

// keptPod copies what scheduling reads, field by field, so that a field that Kubernetes adds stays out.
func keptPod(stored *corev1.Pod) *pod {
	spec, status := &stored.Spec, &stored.Status
	p := &pod{
		family: familyOf(stored), node: spec.NodeName,
		finished:       status.Phase == corev1.PodSucceeded || status.Phase == corev1.PodFailed,
		terminating:    stored.DeletionTimestamp != nil,
		otherScheduler: spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName,
	}
	p.Pod = &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: cmp.Or(stored.Namespace, metav1.NamespaceDefault), Labels: stored.Labels, OwnerReferences: keptOwner(stored)},
		Spec: corev1.PodSpec{
			InitContainers: keptContainers("init", spec.InitContainers, status.InitContainerStatuses, status.Conditions),
			Containers:     keptContainers("c", spec.Containers, status.ContainerStatuses, status.Conditions),
			Overhead:       spec.Overhead,
			Volumes:        keptVolumes(stored),
			NodeSelector:   spec.NodeSelector,
			Affinity:       spec.Affinity,
			Tolerations:    slices.DeleteFunc(spec.Tolerations, isDefaultToleration),

			TopologySpreadConstraints: spec.TopologySpreadConstraints,
			PriorityClassName:         spec.PriorityClassName,
			Priority:                  spec.Priority,
			PreemptionPolicy:          spec.PreemptionPolicy,
		},
	}
	if status.StartTime != nil {
		p.started = status.StartTime.Unix()
	}
	if len(p.Spec.Tolerations) == 0 {
		p.Spec.Tolerations = nil
	}
	if spec.Resources != nil && len(spec.Resources.Requests) > 0 {
		p.Spec.Resources = new(requirements(spec.Resources.Requests))
	}
	foldLabelKeys(p.Pod)
	_, mirror := stored.Annotations[corev1.MirrorPodAnnotationKey]
	switch owner, named := p.owner(), unpin(&p.Spec); {
	case owner.Kind == "DaemonSet":
		p.tie = daemon
	case owner.Kind == "Node" || mirror:
		p.tie = static
	case named:
		p.tie = pinned
	case len(spec.ResourceClaims) > 0:
		p.tie = devices
	}
	return p
}

func (p *pod) owner() metav1.OwnerReference {
	if len(p.OwnerReferences) == 0 {
		return metav1.OwnerReference{}
	}
	return p.OwnerReferences[0]
}

func familyOf(stored *corev1.Pod) string {
	if owner := metav1.GetControllerOfNoCopy(stored); owner != nil && owner.Kind != "Node" {
		return strings.TrimSuffix(owner.Name, "-"+stored.Labels[appsv1.DefaultDeploymentUniqueLabelKey])
	}
	name := strings.TrimSuffix(cmp.Or(stored.GenerateName, stored.Name), "-"+stored.Spec.NodeName)
	return strings.TrimRight(name, "-0123456789")
}

// keptOwner forgets the name of an owner that nothing looks up, so that the pods of many Jobs can share a template.
func keptOwner(stored *corev1.Pod) []metav1.OwnerReference {
	owner := metav1.GetControllerOfNoCopy(stored)
	if owner == nil {
		return nil
	}
	name := owner.Name
	if !isReplicator(*owner) {
		name = strings.ToLower(owner.Kind)
	}
	return []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: name, UID: types.UID(name), Controller: new(true)}}
}

func isReplicator(owner metav1.OwnerReference) bool {
	return owner.APIVersion == "v1" && owner.Kind == "ReplicationController" ||
		owner.APIVersion == "apps/v1" && slices.Contains([]string{"ReplicaSet", "StatefulSet", "DaemonSet"}, owner.Kind)
}

func keptContainers(prefix string, stored []corev1.Container, statuses []corev1.ContainerStatus, conditions []corev1.PodCondition) (kept []corev1.Container) {
	for i, c := range stored {
		// During a resize, a container holds more than its spec says.
		alone := corev1.Pod{Spec: corev1.PodSpec{Containers: stored[i : i+1]}, Status: corev1.PodStatus{ContainerStatuses: statuses, Conditions: conditions}}
		requests := resourcehelper.AggregateContainerRequests(&alone, resourcehelper.PodResourcesOptions{UseStatusResources: true})
		container := corev1.Container{Name: prefix + strconv.Itoa(i+1), Image: cmp.Or(c.Image, "pause"), Resources: requirements(requests)}
		if policy := c.RestartPolicy; prefix == "init" && policy != nil && *policy == corev1.ContainerRestartPolicyAlways {
			container.RestartPolicy = policy
		}
		for _, port := range c.Ports {
			if port.Protocol == corev1.ProtocolTCP {
				port.Protocol = ""
			}
			if port.HostPort != 0 {
				container.Ports = append(container.Ports, corev1.ContainerPort{ContainerPort: port.HostPort, HostPort: port.HostPort, HostIP: port.HostIP, Protocol: port.Protocol})
			}
		}
		kept = append(kept, container)
	}
	return kept
}

// requirements has only the limits that the API insists on.
func requirements(requests corev1.ResourceList) (r corev1.ResourceRequirements) {
	if len(requests) > 0 {
		r.Requests = requests
	}
	for name, amount := range requests {
		if strings.Contains(string(name), "/") || strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix) {
			if r.Limits == nil {
				r.Limits = corev1.ResourceList{}
			}
			r.Limits[name] = amount
		}
	}
	return r
}

// isDefaultToleration spots the two that an API server adds by itself.
func isDefaultToleration(t corev1.Toleration) bool {
	const seconds = 300
	return (t.Key == corev1.TaintNodeNotReady || t.Key == corev1.TaintNodeUnreachable) && t.Operator == corev1.TolerationOpExists &&
		t.Effect == corev1.TaintEffectNoExecute && t.TolerationSeconds != nil && *t.TolerationSeconds == seconds
}
