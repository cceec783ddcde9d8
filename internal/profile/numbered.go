package profile

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Numbered fills index in for IndexPlaceholder in a pod's labels, node selector, and names of resources and claims.
// It returns pod itself if that has none, and otherwise a copy that shares all that stays the same.
func Numbered(pod *corev1.Pod, index int) *corev1.Pod {
	numbered, n := *pod, numbering{number: strconv.Itoa(index)}
	spec := &numbered.Spec
	numbered.Labels, spec.NodeSelector = n.labels(pod.Labels), n.labels(spec.NodeSelector)
	spec.InitContainers, spec.Containers = n.containers(spec.InitContainers), n.containers(spec.Containers)
	spec.Overhead, spec.Volumes = n.resources(spec.Overhead), n.volumes(spec.Volumes)
	if n.filled == 0 {
		return pod
	}
	return &numbered
}

// numbering copies only what holds a placeholder.
type numbering struct {
	number string
	// filled counts the parts that did.
	filled int
}

func (n *numbering) fill(text string) string {
	return strings.ReplaceAll(text, IndexPlaceholder, n.number)
}

func (n *numbering) labels(labels map[string]string) map[string]string {
	if !labelsAreNumbered(labels) {
		return labels
	}
	n.filled++
	filled := make(map[string]string, len(labels))
	for key, value := range labels {
		filled[n.fill(key)] = n.fill(value)
	}
	return filled
}

func labelsAreNumbered(labels map[string]string) bool {
	for key, value := range labels {
		if strings.Contains(key, IndexPlaceholder) || strings.Contains(value, IndexPlaceholder) {
			return true
		}
	}
	return false
}

func (n *numbering) resources(amounts corev1.ResourceList) corev1.ResourceList {
	if !resourcesAreNumbered(amounts) {
		return amounts
	}
	n.filled++
	filled := make(corev1.ResourceList, len(amounts))
	for name, amount := range amounts {
		filled[corev1.ResourceName(n.fill(string(name)))] = amount
	}
	return filled
}

func resourcesAreNumbered(amounts corev1.ResourceList) bool {
	for name := range amounts {
		if strings.Contains(string(name), IndexPlaceholder) {
			return true
		}
	}
	return false
}

func (n *numbering) volumes(volumes []corev1.Volume) []corev1.Volume {
	for i := range volumes {
		if source := volumes[i].PersistentVolumeClaim; source != nil && strings.Contains(source.ClaimName, IndexPlaceholder) {
			n.filled++
			claim := *source
			claim.ClaimName = n.fill(claim.ClaimName)
			volumes = slices.Clone(volumes)
			volumes[i].PersistentVolumeClaim = &claim
		}
	}
	return volumes
}

func (n *numbering) containers(containers []corev1.Container) []corev1.Container {
	for i := range containers {
		if r := containers[i].Resources; resourcesAreNumbered(r.Requests) || resourcesAreNumbered(r.Limits) {
			r.Requests, r.Limits = n.resources(r.Requests), n.resources(r.Limits)
			containers = slices.Clone(containers)
			containers[i].Resources = r
		}
	}
	return containers
}
