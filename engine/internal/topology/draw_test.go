package topology

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// dice draws objects from vocabularies so small that rules often meet pods.
type dice struct{ t *rapid.T }

func pick[T any](d dice, choices ...T) T { return rapid.SampledFrom(choices).Draw(d.t, "choice") }

func (d dice) oneIn(n int) bool { return rapid.IntRange(1, n).Draw(d.t, "roll") == n }

func some[T any](d dice, draw func() T) (list []T) {
	for range pick(d, 1, 1, 2) {
		list = append(list, draw())
	}
	return list
}

func (d dice) nodeName() string  { return pick(d, "n0", "n1", "n2", "n3", "n4") }
func (d dice) namespace() string { return pick(d, "a", "a", "a", "b") }
func (d dice) key() string       { return pick(d, zone, host, rack) }

func (d dice) podLabels() map[string]string {
	return fixture.Pairs(pick(d, "app=web", "app=web", "app=db", "") + pick(d, "", " rev=1", " rev=2"))
}

func (d dice) selector() *metav1.LabelSelector {
	if d.oneIn(15) {
		return nil
	}
	return selectorOf(pick(d, "app=web", "app=web", "app=db", "app in (web,db)", "app", "app notin (db)", "app=web,rev=1", "app=web,!rev", ""))
}

func selectorOf(text string) *metav1.LabelSelector {
	selector, err := metav1.ParseToLabelSelector(text)
	if err != nil {
		panic(err)
	}
	return selector
}

func (d dice) node(name string) *corev1.Node {
	node := fixture.Node(name, "", pick(d, zone+"=x", zone+"=y", zone+"=z", zone+"=", "")+
		pick(d, " rack=1", " rack=2", "")+pick(d, " pool=p", " pool=q")+
		pick(d, " "+host+"="+name, " "+host+"="+name, " "+host+"=shared", ""))
	node.Spec.Taints = fixture.Taints(pick(d, "", "", "a=1:NoSchedule", "b=1:NoExecute", "b=1:PreferNoSchedule"))
	return node
}

func (d dice) constraint() corev1.TopologySpreadConstraint {
	honor, ignore := new(corev1.NodeInclusionPolicyHonor), new(corev1.NodeInclusionPolicyIgnore)
	return corev1.TopologySpreadConstraint{
		TopologyKey:        d.key(),
		MaxSkew:            pick[int32](d, 1, 1, 2),
		WhenUnsatisfiable:  pick(d, corev1.DoNotSchedule, corev1.ScheduleAnyway),
		MinDomains:         pick(d, nil, nil, new(int32(2)), new(int32(4))),
		NodeAffinityPolicy: pick(d, nil, honor, ignore),
		NodeTaintsPolicy:   pick(d, nil, honor, ignore),
	}
}

func (d dice) term() corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{
		TopologyKey:       d.key(),
		LabelSelector:     d.selector(),
		Namespaces:        pick(d, nil, nil, []string{"b"}, []string{"a", "b", "a"}),
		NamespaceSelector: pick(d, nil, nil, selectorOf(""), selectorOf("team=red"), selectorOf("team notin (red)")),
	}
}

func (d dice) weightedTerm() corev1.WeightedPodAffinityTerm {
	return corev1.WeightedPodAffinityTerm{Weight: pick[int32](d, 1, 29, 100), PodAffinityTerm: d.term()}
}

func (d dice) pod(name string) *corev1.Pod {
	pod := fixture.Pod(name, "")
	pod.Namespace, pod.Labels = d.namespace(), d.podLabels()
	a := &corev1.Affinity{PodAffinity: &corev1.PodAffinity{}, PodAntiAffinity: &corev1.PodAntiAffinity{}}
	for range pick(d, 0, 1, 1, 2) {
		switch pod.Spec.Affinity = a; pick(d, 0, 1, 2, 3) {
		case 0:
			a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = some(d, d.term)
		case 1:
			a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = some(d, d.term)
		case 2:
			a.PodAntiAffinity.PreferredDuringSchedulingIgnoredDuringExecution = some(d, d.weightedTerm)
		case 3:
			a.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution = some(d, d.weightedTerm)
		}
	}
	return pod
}

// incoming adds what matters only to the pod being scheduled.
func (d dice) incoming(name string) *corev1.Pod {
	pod := d.pod(name)
	if !d.oneIn(3) {
		pod.Spec.TopologySpreadConstraints = some(d, func() corev1.TopologySpreadConstraint {
			c := d.constraint()
			c.LabelSelector, c.MatchLabelKeys = d.selector(), pick(d, nil, nil, []string{"rev"})
			return c
		})
	}
	pod.Spec.NodeSelector = fixture.Pairs(pick(d, "", "", "pool=p"))
	pod.Spec.Tolerations = pick(d, nil, []corev1.Toleration{{Key: "a", Operator: corev1.TolerationOpExists}})
	if pod.Spec.Affinity != nil && d.oneIn(3) {
		term := fixture.Term(pick(d, zone+" In x y", "rack NotIn 1", "metadata.name NotIn n1"))
		pod.Spec.Affinity.NodeAffinity = &corev1.NodeAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term}},
		}
	}
	kind := pick(d, [2]string{"apps/v1", "ReplicaSet"}, [2]string{"apps/v1", "StatefulSet"}, [2]string{"v1", "ReplicationController"}, [2]string{"x/v1", "ReplicaSet"})
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: kind[0], Kind: kind[1], Name: "owner", Controller: new(!d.oneIn(6))}}
	return pod
}

func (d dice) object() metav1.Object {
	meta := metav1.ObjectMeta{Namespace: d.namespace(), Name: "owner"}
	switch pick(d, 0, 0, 1, 2, 3, 4) {
	case 0:
		return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: meta.Namespace, Labels: fixture.Pairs(pick(d, "team=red", "team=blue", ""))}}
	case 1:
		meta.Name = pick(d, "s0", "s1")
		return &corev1.Service{ObjectMeta: meta, Spec: corev1.ServiceSpec{Selector: d.podLabels()}}
	case 2:
		return &appsv1.ReplicaSet{ObjectMeta: meta, Spec: appsv1.ReplicaSetSpec{Selector: d.selector()}}
	case 3:
		return &appsv1.StatefulSet{ObjectMeta: meta, Spec: appsv1.StatefulSetSpec{Selector: d.selector()}}
	}
	return &corev1.ReplicationController{ObjectMeta: meta, Spec: corev1.ReplicationControllerSpec{Selector: d.podLabels()}}
}

func (d dice) world() *world {
	w := newWorld()
	if d.oneIn(2) {
		w.spread = configv1.PodTopologySpreadArgs{DefaultingType: configv1.ListDefaulting, DefaultConstraints: some(d, d.constraint)}
	}
	w.affinity = configv1.InterPodAffinityArgs{HardPodAffinityWeight: new(pick[int32](d, 1, 0, 29)), IgnorePreferredTermsOfExistingPods: d.oneIn(4)}
	return w
}

// change adds, edits or deletes one node, placed pod or supporting object.
func (d dice) change(w *world) {
	var object metav1.Object
	switch pick(d, "pod", "node", "pod", "object") {
	case "node":
		object = d.changedNode(w)
	case "pod":
		object = d.changedPod(w)
	default:
		object = d.object()
	}
	if d.oneIn(4) {
		w.remove(object)
	} else {
		w.set(object)
	}
}

// changedNode often alters one thing, so that no other hides a missed wake-up.
func (d dice) changedNode(w *world) *corev1.Node {
	fresh := d.node(d.nodeName())
	if w.nodes[fresh.Name] == nil || d.oneIn(4) {
		return fresh
	}
	node := w.nodes[fresh.Name].DeepCopy()
	if name := pick(d, zone, "pool", rack, ""); name == "" {
		node.Spec.Taints = fresh.Spec.Taints
	} else if node.Labels[name] = fresh.Labels[name]; !hasKeyOn(fresh, name) {
		delete(node.Labels, name)
	}
	return node
}

func (d dice) changedPod(w *world) *corev1.Pod {
	pod := fixture.On(d.nodeName(), d.pod(fmt.Sprint("p", rapid.IntRange(0, 11).Draw(d.t, "pod"))))
	if old := w.pods[pod.UID]; old != nil {
		pod.Namespace, pod.Spec.NodeName = old.Namespace, old.Spec.NodeName
		if !d.oneIn(4) {
			pod.Spec = old.Spec
		}
	}
	if d.oneIn(8) {
		pod.DeletionTimestamp = &metav1.Time{}
	}
	return pod
}

func (d dice) populate(w *world) {
	for i := range pick(d, 3, 5, 2) {
		w.set(d.node(fmt.Sprint("n", i)))
	}
	for range pick(d, 10, 20, 0) {
		d.change(w)
	}
}
