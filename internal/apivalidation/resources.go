package apivalidation

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
	resourcehelper "k8s.io/component-helpers/resource"
)

type resourceNameCheck func(*checker, path, corev1.ResourceName)

func (c *checker) resources(at path, r *corev1.ResourceRequirements, checkName resourceNameCheck) {
	hugePages, cpuOrMemory := false, false
	entry := func(list string, name corev1.ResourceName, amount resource.Quantity) {
		at := at.child(list).key(string(name))
		checkName(c, at, name)
		c.amount(at, name, amount)
		cpuOrMemory = cpuOrMemory || name == corev1.ResourceCPU || name == corev1.ResourceMemory
		if isHugePages(name) {
			hugePages = true
			c.wholePages(at, name, amount)
		}
	}
	for name, limit := range r.Limits {
		entry("limits", name, limit)
	}
	for name, request := range r.Requests {
		entry("requests", name, request)
		c.requestWithinLimit(at, name, request, r.Limits)
	}
	if hugePages && !cpuOrMemory {
		c.forbidden(at, "HugePages require cpu or memory")
	}
}

func (c *checker) requestWithinLimit(at path, name corev1.ResourceName, request resource.Quantity, limits corev1.ResourceList) {
	limit, limited := limits[name]
	exact := isHugePages(name) || !isNative(name)
	switch {
	case exact && !limited:
		c.required(at.child("limits"), "Limit must be set for non overcommitable resources")
	case exact && request.Cmp(limit) != 0:
		invalid(c, at.child("requests"), request.String(), fmt.Sprintf("must be equal to %s limit of %s", name, limit.String()))
	case limited && request.Cmp(limit) > 0:
		invalid(c, at.child("requests"), request.String(), fmt.Sprintf("must be less than or equal to %s limit of %s", name, limit.String()))
	}
}

func (c *checker) amount(at path, name corev1.ResourceName, amount resource.Quantity) {
	if amount.Sign() < 0 {
		invalid(c, at, amount.String(), "must be greater than or equal to 0")
	}
	if (name == corev1.ResourcePods || isExtended(name)) && amount.MilliValue()%1000 != 0 {
		invalid(c, at, amount.String(), "must be an integer")
	}
}

func (c *checker) wholePages(at path, name corev1.ResourceName, amount resource.Quantity) {
	page, err := resource.ParseQuantity(strings.TrimPrefix(string(name), corev1.ResourceHugePagesPrefix))
	if err != nil || page.Value() <= 0 || amount.Value()%page.Value() != 0 {
		invalid(c, at, amount.String(), fmt.Sprintf("%s is not positive integer multiple of %s", amount.String(), name))
	}
}

func (c *checker) containerResourceName(at path, name corev1.ResourceName) {
	if name == corev1.ResourceCPU || name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage {
		return
	}
	c.labelKey(at, string(name))
	switch {
	case !strings.Contains(string(name), "/") && !isHugePages(name):
		invalid(c, at, name, "must be a standard resource type or fully qualified", "must be a standard resource for containers")
	case !isNative(name) && !isExtended(name):
		invalid(c, at, name, "doesn't follow extended resource name standard")
	}
}

func (c *checker) podResourceName(at path, name corev1.ResourceName) {
	if !resourcehelper.IsSupportedPodLevelResource(name) {
		c.add(field.NotSupported(at.Path, name, []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceHugePagesPrefix, corev1.ResourceMemory}))
	}
}

func (c *checker) podLevelResources(spec path, podSpec *corev1.PodSpec) {
	own, at := podSpec.Resources, spec.child("resources")
	if own == nil {
		return
	}
	pod := &corev1.Pod{Spec: *podSpec}
	c.resources(at, own, (*checker).podResourceName)
	for name, total := range resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}) {
		if request, set := own.Requests[name]; set && request.Cmp(total) < 0 {
			invalid(c, at.child("requests").key(string(name)), request.String(),
				"must be greater than or equal to aggregate container requests of "+total.String())
		}
	}
	for i := range pod.Spec.Containers {
		for name, limit := range pod.Spec.Containers[i].Resources.Limits {
			if podLimit, set := own.Limits[name]; set && limit.Cmp(podLimit) > 0 {
				invalid(c, at.child("containers").index(i).key(string(name)).child("limits"), limit.String(),
					"must be less than or equal to pod limits of "+podLimit.String())
			}
		}
	}
}

func isHugePages(name corev1.ResourceName) bool {
	return strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
}

func isNative(name corev1.ResourceName) bool {
	return !strings.Contains(string(name), "/") || strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

// isExtended also requires that the name can be given a quota, under "requests.".
func isExtended(name corev1.ResourceName) bool {
	const prefix = corev1.DefaultResourceRequestsPrefix
	return !isNative(name) && !strings.HasPrefix(string(name), prefix) && isLabelKey(prefix+string(name))
}
