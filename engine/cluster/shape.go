package cluster

import (
	"encoding/binary"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
	corehelper "k8s.io/component-helpers/scheduling/corev1"
)

// Shape is what a pod means to the other pods: immutable, and usually shared
// by the replicas of a workload. Equal shapes need not be the same pointer.
type Shape struct {
	Namespace string
	Labels    map[string]string
	Priority  int32
	// Requests starts with PodSlot, CPU and Memory; other resources follow by name.
	Requests        []Request
	PodAffinity     *corev1.PodAffinity
	PodAntiAffinity *corev1.PodAntiAffinity
	// HostPorts are the ports of containers and sidecars that have a HostPort.
	HostPorts []corev1.ContainerPort
}

// maxShapes bounds the cache. Emptying it only costs some sharing.
const maxShapes = 1 << 14

type shapeCache struct {
	byKey map[string]*Shape
	key   shapeKey
}

func (c *Cluster) shapeOf(pod *corev1.Pod) *Shape {
	cache := &c.shapes
	key := cache.key.of(pod)
	if shape, ok := cache.byKey[string(key)]; ok {
		return shape
	}
	shape := &Shape{
		Namespace: pod.Namespace,
		Labels:    pod.Labels,
		Priority:  corehelper.PodPriority(pod),
		Requests:  c.requestsOf(pod),
		HostPorts: hostPortsOf(pod),
	}
	if affinity := pod.Spec.Affinity; affinity != nil {
		shape.PodAffinity, shape.PodAntiAffinity = affinity.PodAffinity, affinity.PodAntiAffinity
	}
	if cache.byKey == nil || len(cache.byKey) >= maxShapes {
		cache.byKey = map[string]*Shape{}
	}
	cache.byKey[string(key)] = shape
	return shape
}

func hostPortsOf(pod *corev1.Pod) (ports []corev1.ContainerPort) {
	for i, container := range slices.Concat(pod.Spec.Containers, pod.Spec.InitContainers) {
		if i < len(pod.Spec.Containers) || isSidecar(&container) {
			ports = append(ports, container.Ports...)
		}
	}
	return slices.DeleteFunc(ports, func(port corev1.ContainerPort) bool { return port.HostPort <= 0 })
}

func isSidecar(container *corev1.Container) bool {
	return container.RestartPolicy != nil && *container.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

// shapeKey encodes, without ambiguity, every field that a Shape is derived from.
type shapeKey struct {
	bytes     []byte
	labels    []string
	resources []corev1.ResourceName
}

func (k *shapeKey) of(pod *corev1.Pod) []byte {
	k.bytes = k.bytes[:0]
	k.text(pod.Namespace)
	k.number(int(corehelper.PodPriority(pod)))
	k.labels = sortedKeys(k.labels, pod.Labels)
	k.number(len(k.labels))
	for _, name := range k.labels {
		k.text(name)
		k.text(pod.Labels[name])
	}

	k.containers(pod.Spec.Containers)
	k.containers(pod.Spec.InitContainers)
	k.quantities(pod.Spec.Overhead)
	k.requests(pod.Spec.Resources)
	k.statuses(pod.Status.ContainerStatuses)
	k.statuses(pod.Status.InitContainerStatuses)
	k.flag(resourcehelper.IsPodResizeInfeasible(pod))

	if a := pod.Spec.Affinity; a != nil && (a.PodAffinity != nil || a.PodAntiAffinity != nil) {
		// Generated marshalling is deterministic, and has no way to fail for this type.
		terms, _ := (&corev1.Affinity{PodAffinity: a.PodAffinity, PodAntiAffinity: a.PodAntiAffinity}).Marshal()
		k.bytes = append(k.bytes, terms...)
	}
	return k.bytes
}

func (k *shapeKey) containers(containers []corev1.Container) {
	k.number(len(containers))
	for i := range containers {
		container := &containers[i]
		k.text(container.Name)
		k.flag(isSidecar(container))
		k.quantities(container.Resources.Requests)
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				k.number(int(port.HostPort))
				k.text(port.HostIP)
				k.text(string(port.Protocol))
			}
		}
		k.number(0)
	}
}

// statuses matter while a pod is resized. Those without resources are left
// out, so that starting a pod does not change its shape.
func (k *shapeKey) statuses(statuses []corev1.ContainerStatus) {
	for i := range statuses {
		if status := &statuses[i]; status.AllocatedResources != nil || status.Resources != nil {
			k.flag(true)
			k.text(status.Name)
			k.quantities(status.AllocatedResources)
			k.requests(status.Resources)
		}
	}
	k.flag(false)
}

func (k *shapeKey) requests(requirements *corev1.ResourceRequirements) {
	if requirements == nil {
		k.quantities(nil)
		return
	}
	k.quantities(requirements.Requests)
}

func (k *shapeKey) quantities(list corev1.ResourceList) {
	if k.flag(list != nil); list == nil {
		return
	}
	k.resources = sortedKeys(k.resources, list)
	k.number(len(list))
	for _, name := range k.resources {
		k.text(string(name))
		quantity := list[name]
		digits, exponent := quantity.AsCanonicalBytes(k.bytes)
		k.bytes = append(digits, 'e') //nolint:gocritic // digits extends k.bytes
		k.number(int(exponent))
	}
}

func (k *shapeKey) number(n int) { k.bytes = binary.AppendVarint(k.bytes, int64(n)) }

func (k *shapeKey) text(s string) {
	k.number(len(s))
	k.bytes = append(k.bytes, s...)
}

func (k *shapeKey) flag(set bool) {
	if set {
		k.number(1)
	} else {
		k.number(0)
	}
}

func sortedKeys[K ~string, V any](buffer []K, m map[K]V) []K {
	buffer = buffer[:0]
	for key := range m {
		buffer = append(buffer, key)
	}
	slices.Sort(buffer)
	return buffer
}
