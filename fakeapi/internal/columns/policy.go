package columns

import (
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"
)

var (
	budgetColumns        = []column{nameColumn, text("Min Available"), text("Max Unavailable"), integer("Allowed Disruptions"), ageColumn}
	priorityClassColumns = []column{nameColumn, integer("Value"), {Name: "Global-Default", Type: "boolean"}, ageColumn, text("PreemptionPolicy")}
)

func budgetRow(budget *policyv1.PodDisruptionBudget, age string) metav1.TableRow {
	bound := func(value *intstr.IntOrString) string {
		if value == nil {
			return "N/A"
		}
		return value.String()
	}
	return row(budget.Name, bound(budget.Spec.MinAvailable), bound(budget.Spec.MaxUnavailable), budget.Status.DisruptionsAllowed, age)
}

func priorityClassRow(class *schedulingv1.PriorityClass, age string) metav1.TableRow {
	return row(class.Name, class.Value, class.GlobalDefault, age, ptr.Deref(class.PreemptionPolicy, ""))
}
