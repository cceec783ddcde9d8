package kubelets

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
)

// amounts are in the scheduler's units: millicores, and whole numbers of all else.
type amounts []amount

type amount struct {
	name  corev1.ResourceName
	value int64
}

// maxAmount leaves room for sums.
const maxAmount = 1 << 56

func amountsOf(list corev1.ResourceList) amounts {
	all := make(amounts, 0, len(list))
	for name, quantity := range list {
		scale, limit := resource.Scale(0), int64(maxAmount)
		if name == corev1.ResourceCPU {
			scale, limit = resource.Milli, limit/1000
		}
		value := int64(maxAmount)
		if quantity.CmpInt64(limit) < 0 {
			value = quantity.ScaledValue(scale)
		}
		all = append(all, amount{name, value})
	}
	return all
}

func (all amounts) index(name corev1.ResourceName) int {
	return slices.IndexFunc(all, func(a amount) bool { return a.name == name })
}

func (all amounts) of(name corev1.ResourceName) (value int64, listed bool) {
	if i := all.index(name); i >= 0 {
		return all[i].value, true
	}
	return 0, false
}

func (all *amounts) add(more amounts, times int64) {
	for _, a := range more {
		if i := all.index(a.name); i >= 0 {
			(*all)[i].value += times * a.value
		} else {
			*all = append(*all, amount{a.name, times * a.value})
		}
	}
}

// demand is what a pod holds on its node.
type demand struct {
	// requests are in the order in which a kubelet checks them.
	requests amounts
	ports    []corev1.ContainerPort
}

// checkedFirst is in reverse, so that any other resource ranks below them.
var checkedFirst = []corev1.ResourceName{corev1.ResourceEphemeralStorage, corev1.ResourceMemory, corev1.ResourceCPU, corev1.ResourcePods}

func demandOf(object *corev1.Pod) *demand {
	requests := resourcehelper.PodRequests(object, resourcehelper.PodResourcesOptions{})
	requests[corev1.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
	d := &demand{requests: slices.DeleteFunc(amountsOf(requests), func(a amount) bool { return a.value == 0 })}
	slices.SortFunc(d.requests, func(a, b amount) int {
		return cmp.Or(slices.Index(checkedFirst, b.name)-slices.Index(checkedFirst, a.name), cmp.Compare(a.name, b.name))
	})
	for i := range object.Spec.InitContainers {
		if container := &object.Spec.InitContainers[i]; isSidecar(container) {
			d.ports = append(d.ports, container.Ports...)
		}
	}
	for i := range object.Spec.Containers {
		d.ports = append(d.ports, object.Spec.Containers[i].Ports...)
	}
	if d.ports = slices.DeleteFunc(d.ports, func(port corev1.ContainerPort) bool { return port.HostPort <= 0 }); len(d.ports) == 0 {
		d.ports = nil
	}
	return d
}

func isSidecar(init *corev1.Container) bool {
	return init.RestartPolicy != nil && *init.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func isExtended(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}

func (d *demand) sharesPortWith(other *demand) bool {
	everywhere := func(port corev1.ContainerPort) bool { return port.HostIP == "" || port.HostIP == "0.0.0.0" }
	for _, a := range d.ports {
		for _, b := range other.ports {
			if a.HostPort == b.HostPort && a.Protocol == b.Protocol && (a.HostIP == b.HostIP || everywhere(a) || everywhere(b)) {
				return true
			}
		}
	}
	return false
}
