package isolate

import (
	"math"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

// highestUserPriority is the most that a server allows a class other than its own.
const highestUserPriority = 1_000_000_000

// shiftFor is how far priorities must fall for no pod of the storm to be able to preempt a real one.
// All fall alike, since a scheduler compares sums of them too.
func (r Run) shiftFor(p *profile.Profile) (shift int64) {
	for _, workload := range p.Workloads {
		if spec := p.Stored(workload.Template).Spec; *spec.PreemptionPolicy != corev1.PreemptNever {
			shift = max(shift, int64(*spec.Priority)-int64(r.LowestPriority))
		}
	}
	return shift
}

// standInClasses are for pods that would otherwise take their priority from the cluster.
func (w *rewriter) standInClasses() (classes []apikinds.Object) {
	add := func(name string, value int32) {
		w.priorityClasses[name] = true
		classes = append(classes, &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value})
	}
	if (w.DefaultPriority || w.shift > 0) && w.defaultPriority == "" {
		w.defaultPriority = classless
		add(classless, 0)
	}
	if !w.lowersSystemClasses() {
		return classes
	}
	for _, class := range apidefaults.SystemPriorityClasses {
		add(class.Name, class.Value)
	}
	return classes
}

// lowersSystemClasses is false only if no pod that preempts has one. They then stay above all the others as they are.
func (w *rewriter) lowersSystemClasses() bool {
	return w.shift+int64(w.LowestPriority) > highestUserPriority
}

func (w *rewriter) lowered(priority int32) int32 {
	value := int64(priority) - w.shift
	if value < math.MinInt32 {
		w.refuse("the priority %d cannot be lowered by %d, which keeps its pods from preempting real ones: bring the profile's priorities closer together, raise the cluster's lowest class, or give the workloads a class with preemptionPolicy: Never", priority, w.shift)
	}
	return int32(max(value, math.MinInt32))
}
