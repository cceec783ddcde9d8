package audit

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
)

// amounts counts CPU in millicores and the rest in whole units, rounded up as schedulers do.
type amounts map[corev1.ResourceName]int64

// amountsOf leaves out zeros: a pod that asks for none of a resource fits a node that is short of it.
func amountsOf(list corev1.ResourceList) amounts {
	a := make(amounts, len(list))
	for name, quantity := range list {
		switch {
		case quantity.IsZero():
		case name == corev1.ResourceCPU:
			a[name] = quantity.MilliValue()
		default:
			a[name] = quantity.Value()
		}
	}
	return a
}

func (a amounts) add(other amounts) {
	for name, amount := range other {
		a[name] += amount
	}
}

func (a amounts) subtract(other amounts) {
	for name, amount := range other {
		a[name] -= amount
	}
}

// quantity writes an amount as a manifest would.
func (a amounts) quantity(name corev1.ResourceName) *resource.Quantity {
	if name == corev1.ResourceCPU {
		return resource.NewMilliQuantity(a[name], resource.DecimalSI)
	}
	return resource.NewQuantity(a[name], resource.BinarySI)
}
