package draw

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// home holds most pods, and all claims.
const home = "shop"

var namespaces = []string{home, "bank", "lab"}

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Name: name} }

func atHome(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: home, Name: name} }

func (d *drawer) namespace() string { return pick(d, home, home, pick(d, namespaces...)) }

// addConstants adds what every case must have alike, as it outlives a case on the API server.
func (d *drawer) addConstants() {
	for i, stage := range []string{"live", "live", "trial"} {
		d.add(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespaces[i], Labels: map[string]string{"stage": stage}}})
	}
	d.add(&nodev1.RuntimeClass{ObjectMeta: named(sandbox), Handler: sandbox, Overhead: &nodev1.Overhead{PodFixed: sandboxOverhead}})
	for _, class := range []struct {
		name  string
		value int32
	}{{"idle", -10}, {"low", 100}, {"middle", 500}, {"high", 1000}, {"top", 5000}} {
		d.add(&schedulingv1.PriorityClass{ObjectMeta: named(class.name), Value: class.value},
			&schedulingv1.PriorityClass{ObjectMeta: named(class.name + "-polite"), Value: class.value, PreemptionPolicy: new(corev1.PreemptNever)})
	}
}

// addWorkloads adds what default spreading and preemption consult.
func (d *drawer) addWorkloads() {
	for _, app := range apps {
		labels := map[string]string{"app": app}
		template := corev1.PodTemplateSpec{
			ObjectMeta: metav1.ObjectMeta{Labels: labels},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "web"}}},
		}
		switch d.IntN(4) {
		case 0, 1:
			d.add(&appsv1.ReplicaSet{ObjectMeta: atHome(app), Spec: appsv1.ReplicaSetSpec{Selector: selectApp(app), Template: template}})
		case 2:
			d.add(&appsv1.StatefulSet{ObjectMeta: atHome(app), Spec: appsv1.StatefulSetSpec{Selector: selectApp(app), Template: template}})
		default:
			d.add(&corev1.ReplicationController{ObjectMeta: atHome(app), Spec: corev1.ReplicationControllerSpec{Selector: labels, Template: &template}})
		}
	}
	for i := range d.between(0, 4) {
		selector := pick(d, map[string]string{"app": pick(d, apps...)}, map[string]string{"tier": "front"}, d.podLabels())
		d.add(&corev1.Service{
			ObjectMeta: metav1.ObjectMeta{Namespace: d.namespace(), Name: fmt.Sprint("service-", i)},
			Spec:       corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: selector},
		})
	}
	for i := range d.between(0, 5) {
		budget := &policyv1.PodDisruptionBudget{
			ObjectMeta: metav1.ObjectMeta{Namespace: d.namespace(), Name: fmt.Sprint("budget-", i)},
			Spec:       policyv1.PodDisruptionBudgetSpec{Selector: d.podSelector(nil), MinAvailable: new(intstr.FromInt32(1))},
			Status:     policyv1.PodDisruptionBudgetStatus{DisruptionsAllowed: pick[int32](d, 0, 0, 1, 2)},
		}
		if d.chance(30) {
			budget.Status.DisruptedPods = map[string]metav1.Time{}
			for range 8 {
				budget.Status.DisruptedPods[residentName(d.nodeName(), d.IntN(3))] = metav1.NewTime(dawn)
			}
		}
		d.add(budget)
	}
}

// owner may name an object that does not exist.
func (d *drawer) owner(app string) metav1.OwnerReference {
	owner := metav1.OwnerReference{APIVersion: "apps/v1", Name: app, UID: "owner", Controller: new(d.chance(90))}
	if owner.Kind = pick(d, "ReplicaSet", "ReplicaSet", "StatefulSet", "ReplicationController"); owner.Kind == "ReplicationController" {
		owner.APIVersion = "v1"
	}
	return owner
}
