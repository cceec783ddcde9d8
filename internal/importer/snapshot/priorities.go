package snapshot

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
)

const highestUserPriority = 1_000_000_000

// resolvePriorities has each pod name a class that gives it the priority that it has. Its
// own may not have been read, or have changed since, or a global default may be newer than the pod.
func (c *cluster) resolvePriorities(in *intake) {
	classes := only[*schedulingv1.PriorityClass](c.objects)
	read := len(classes)
	admits := func(p *pod, class string) bool {
		trial := corev1.Pod{Spec: corev1.PodSpec{PriorityClassName: class, Priority: p.Spec.Priority, PreemptionPolicy: p.Spec.PreemptionPolicy}}
		return apidefaults.Priority(&trial, slices.Values(classes)) == nil
	}
	taken := func(name string) bool {
		return name == "" || apidefaults.SystemPriorityClass(name) != nil || slices.ContainsFunc(classes, func(class *schedulingv1.PriorityClass) bool { return class.Name == name })
	}
	for _, p := range c.pods {
		spec := &p.Spec
		if !admits(p, spec.PriorityClassName) {
			class := classFor(spec)
			if !taken(spec.PriorityClassName) && class.Value <= highestUserPriority {
				class.Name = spec.PriorityClassName
			}
			for taken(class.Name) && !admits(p, class.Name) {
				class.Name += "x"
			}
			if spec.PriorityClassName = class.Name; !taken(class.Name) {
				classes, c.objects = append(classes, class), append(c.objects, class)
			}
		}
		spec.Priority, spec.PreemptionPolicy = nil, nil
	}
	if !in.lacks("PriorityClass") {
		c.count(len(classes)-read, "priority level", "Given a PriorityClass, as the pods' own is gone or has changed: %s.")
	}
}

// classFor makes the class that would give a pod its priority, and settles the pod's own fields to match.
func classFor(spec *corev1.PodSpec) *schedulingv1.PriorityClass {
	var value int32
	if spec.Priority != nil {
		value = *spec.Priority
	}
	for _, system := range apidefaults.SystemPriorityClasses {
		if system.Value == value {
			spec.PreemptionPolicy = nil
			return system.DeepCopy()
		}
	}
	class := &schedulingv1.PriorityClass{
		TypeMeta: metav1.TypeMeta{APIVersion: schedulingv1.SchemeGroupVersion.String(), Kind: "PriorityClass"},
		Value:    min(value, highestUserPriority), PreemptionPolicy: unless(spec.PreemptionPolicy, corev1.PreemptLowerPriority),
	}
	if class.Name = fmt.Sprint("priority-", class.Value); class.PreemptionPolicy != nil {
		class.Name += "-never"
	}
	spec.Priority = &class.Value
	return class
}
