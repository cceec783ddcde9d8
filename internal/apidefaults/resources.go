package apidefaults

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

func podLevelResources(pod *corev1.Pod) {
	own := pod.Spec.Resources
	if own == nil || len(own.Limits)+len(own.Requests) == 0 {
		return
	}
	roundUp(own.Limits)
	roundUp(own.Requests)

	var options resourcehelper.PodResourcesOptions
	fillAmounts(&own.Limits, resourcehelper.AggregateContainerLimits(pod, options), func(name corev1.ResourceName) bool {
		_, requested := own.Requests[name]
		return !requested && strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix)
	})
	if len(own.Limits) == 0 {
		return
	}
	fillAmounts(&own.Requests, resourcehelper.AggregateContainerRequests(pod, options), func(name corev1.ResourceName) bool {
		return name == corev1.ResourceCPU || name == corev1.ResourceMemory
	})
	fillAmounts(&own.Requests, own.Limits, resourcehelper.IsSupportedPodLevelResource)
}

// fillAmounts copies the wanted resources that into lacks.
func fillAmounts(into *corev1.ResourceList, from corev1.ResourceList, wanted func(corev1.ResourceName) bool) {
	for name, amount := range from {
		if _, present := (*into)[name]; present || !wanted(name) {
			continue
		}
		if *into == nil {
			*into = make(corev1.ResourceList, len(from))
		}
		(*into)[name] = amount.DeepCopy()
	}
}

// QOSClass is the quality-of-service class of a defaulted, valid pod.
func QOSClass(pod *corev1.Pod) corev1.PodQOSClass {
	asksForSome, guaranteed := false, true
	consider := func(resources *corev1.ResourceRequirements) {
		for _, name := range [...]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			request, limit := resources.Requests[name], resources.Limits[name]
			asksForSome = asksForSome || request.Sign() > 0 || limit.Sign() > 0
			guaranteed = guaranteed && limit.Sign() > 0 && request.Cmp(limit) == 0
		}
	}
	if resourcehelper.IsPodLevelResourcesSet(pod) {
		consider(pod.Spec.Resources)
	} else {
		for _, containers := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
			for i := range containers {
				consider(&containers[i].Resources)
			}
		}
	}
	switch {
	case !asksForSome:
		return corev1.PodQOSBestEffort
	case guaranteed:
		return corev1.PodQOSGuaranteed
	}
	return corev1.PodQOSBurstable
}
