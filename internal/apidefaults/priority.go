package apidefaults

import (
	"fmt"
	"iter"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SystemPriorityClasses are those that an API server creates by itself. Do not change them.
var SystemPriorityClasses = []*schedulingv1.PriorityClass{
	systemClass("system-cluster-critical", 2_000_000_000, "Used for system critical pods that must run in the cluster, but can be moved to another node if necessary."),
	systemClass("system-node-critical", 2_000_001_000, "Used for system critical pods that must not be moved from their current node."),
}

func systemClass(name string, value int32, description string) *schedulingv1.PriorityClass {
	return &schedulingv1.PriorityClass{
		ObjectMeta:       metav1.ObjectMeta{Name: name},
		Value:            value,
		Description:      description,
		PreemptionPolicy: new(corev1.PreemptLowerPriority),
	}
}

// SystemPriorityClass returns the one of that name, or nil.
func SystemPriorityClass(name string) *schedulingv1.PriorityClass {
	for _, class := range SystemPriorityClasses {
		if class.Name == name {
			return class
		}
	}
	return nil
}

// Priority is the priority admission: it gives a new pod the priority and the
// preemption policy of its class, or of the global default. It refuses a pod
// that states others, or names a class that is neither a system class nor
// among classes, which may be nil. It may run before or after Pod.
func Priority(pod *corev1.Pod, classes iter.Seq[*schedulingv1.PriorityClass]) error {
	spec := &pod.Spec
	name, value, policy := spec.PriorityClassName, int32(0), corev1.PreemptLowerPriority
	if class := classNamed(name, classes); class != nil {
		name, value = class.Name, class.Value
		if class.PreemptionPolicy != nil {
			policy = *class.PreemptionPolicy
		}
	} else if name != "" {
		return fmt.Errorf("no PriorityClass with name %s was found", name)
	}
	const computed = "must not be provided in pod spec; priority admission controller computed"
	if spec.Priority != nil && *spec.Priority != value {
		return fmt.Errorf("the integer value of priority (%d) %s %d from the given PriorityClass name", *spec.Priority, computed, value)
	}
	if spec.PreemptionPolicy != nil && *spec.PreemptionPolicy != policy {
		return fmt.Errorf("the string value of PreemptionPolicy (%s) %s %s from the given PriorityClass name", *spec.PreemptionPolicy, computed, policy)
	}
	spec.PriorityClassName = name
	fillPointer(&spec.Priority, value)
	fillPointer(&spec.PreemptionPolicy, policy)
	return nil
}

// classNamed takes the empty name for the global default. Of several, that is the lowest.
func classNamed(name string, classes iter.Seq[*schedulingv1.PriorityClass]) *schedulingv1.PriorityClass {
	if system := SystemPriorityClass(name); system != nil || classes == nil {
		return system
	}
	var found *schedulingv1.PriorityClass
	for class := range classes {
		if name != "" && class.Name == name {
			return class
		}
		if name == "" && class.GlobalDefault && (found == nil || class.Value < found.Value) {
			found = class
		}
	}
	return found
}
