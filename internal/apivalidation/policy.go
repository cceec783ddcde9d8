package apivalidation

import (
	"fmt"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podstorm/podstorm/internal/apidefaults"
)

func (c *checker) priorityClass(class *schedulingv1.PriorityClass) {
	const highest, reserved = 1_000_000_000, "priority class names with 'system-' prefix are reserved for system use only. error: "
	c.metadata(&class.ObjectMeta, false)
	name := c.root("metadata").child("name")
	switch system := apidefaults.SystemPriorityClass(class.Name); {
	case !strings.HasPrefix(class.Name, "system-"):
		if class.Value > highest {
			c.forbidden(c.root("value"), fmt.Sprintf("maximum allowed value of a user defined priority is %d", highest))
		}
	case system == nil:
		c.forbidden(name, reserved+class.Name+" is not a known system priority class")
	case class.Value != system.Value:
		c.forbidden(name, fmt.Sprintf("%svalue of %s PriorityClass must be %d", reserved, class.Name, system.Value))
	case class.GlobalDefault:
		c.forbidden(name, reserved+"globalDefault of "+class.Name+" PriorityClass must be false")
	}
	if class.PreemptionPolicy != nil {
		oneOf(c, c.root("preemptionPolicy"), *class.PreemptionPolicy, corev1.PreemptLowerPriority, corev1.PreemptNever)
	}
}

func (c *checker) budget(budget *policyv1.PodDisruptionBudget) {
	c.namedMetadata(&budget.ObjectMeta, true, pathSegmentName)
	at, spec := c.root("spec"), &budget.Spec
	if spec.MinAvailable != nil && spec.MaxUnavailable != nil {
		invalid(c, at, spec, "minAvailable and maxUnavailable cannot be both set")
	}
	c.countOrPercent(at.child("minAvailable"), spec.MinAvailable)
	c.countOrPercent(at.child("maxUnavailable"), spec.MaxUnavailable)
	c.labelSelector(at.child("selector"), spec.Selector)
}

func (c *checker) countOrPercent(at path, value *intstr.IntOrString) {
	if c.countOrAnyPercent(at, value); value == nil {
		return
	}
	if number, isPercent := strings.CutSuffix(value.StrVal, "%"); isPercent {
		if percent, _ := strconv.Atoi(number); percent > 100 {
			invalid(c, at, value, "must not be greater than 100%")
		}
	}
}

// countOrAnyPercent allows more than 100%.
func (c *checker) countOrAnyPercent(at path, value *intstr.IntOrString) {
	switch {
	case value == nil:
	case value.Type == intstr.Int:
		c.notNegative(at, &value.IntVal)
	default:
		invalid(c, at, value, validation.IsValidPercent(value.StrVal)...)
	}
}

const negative = "must be greater than or equal to 0"

func (c *checker) notNegative(at path, value *int32) {
	if value != nil && *value < 0 {
		invalid(c, at, *value, negative)
	}
}
