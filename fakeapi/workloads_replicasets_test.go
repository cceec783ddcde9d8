package fakeapi_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/apiext"
)

func replicaSetOf(app string, replicas int32) *appsv1.ReplicaSet {
	return &appsv1.ReplicaSet{ObjectMeta: inDefault(app), Spec: appsv1.ReplicaSetSpec{Replicas: &replicas, Selector: ofApp(app), Template: templateOf(app)}}
}

func (s *site) replicaSet(name string) *appsv1.ReplicaSet {
	set, err := s.client.AppsV1().ReplicaSets("default").Get(s.t.Context(), name, metav1.GetOptions{})
	check(s.t, err)
	return set
}

func TestAReplicaSetReplacesWhatItLoses(t *testing.T) {
	s := newSite(t, false, 0)
	s.add(t, replicaSetOf("web", 4))
	pods := s.podsOf("web")
	s.drop("pods/"+pods[0].Name, metav1.DeletePropagationBackground)
	s.merge("pods/"+pods[1].Name, `{"metadata":{"labels":{"app":"quarantined"}}}`)
	s.merge("pods/"+pods[3].Name, `{"metadata":{"finalizers":["example.com/hold"]}}`)
	s.drop("pods/"+pods[3].Name, metav1.DeletePropagationBackground)
	wantEqual(t, len(s.get(t, pods[1].Name).OwnerReferences), 0)
	// A pod that ends this young is replaced after a pause.
	s.merge("pods/"+pods[2].Name+"/status", `{"status":{"phase":"Succeeded"}}`)
	s.untilPods("web", 4+2)
	check(t, s.Settle(t.Context()))
	after := s.podsOf("web")
	wantEqual(t, len(after), 4+2)
	wantEqual(t, s.replicaSet("web").Status, appsv1.ReplicaSetStatus{Replicas: 4, FullyLabeledReplicas: 4, ObservedGeneration: 1, TerminatingReplicas: new(int32(1))})
	s.restart()
	wantEqual(t, s.podsOf("web"), after)
}

func TestAReplicaSetGivesUpThePodsThatAreLeastMissed(t *testing.T) {
	s := newSite(t, false, 0)
	s.add(t, replicaSetOf("web", 7))
	pods := s.podsOf("web")
	for i, node := range []string{"alone", "crowded", "crowded", "crowded", "cheap", "dear"} {
		check(t, s.bind(t.Context(), pods[i].Name, node))
	}
	s.merge("pods/"+pods[4].Name, `{"metadata":{"annotations":{"controller.kubernetes.io/pod-deletion-cost":"-1"}}}`)
	s.merge("pods/"+pods[5].Name, `{"metadata":{"annotations":{"controller.kubernetes.io/pod-deletion-cost":"1"}}}`)
	for _, step := range [][2]string{
		{"6", "alone cheap crowded crowded crowded dear"}, {"5", "alone crowded crowded crowded dear"}, {"3", "alone crowded dear"}, {"1", "dear"},
	} {
		s.merge("replicasets/web", `{"spec":{"replicas":`+step[0]+`}}`)
		wantEqual(t, s.nodesOf("web"), step[1])
	}
}

func TestAPodIsAvailableOnlyAfterMinReadySeconds(t *testing.T) {
	s, set := newSite(t, false, 0), replicaSetOf("web", 1)
	set.Spec.MinReadySeconds, set.Spec.Template.Spec.NodeName = 3600, "node"
	s.add(t, set)
	status := s.replicaSet("web").Status
	wantEqual(t, []int32{status.ReadyReplicas, status.AvailableReplicas}, []int32{1, 0})
	s.merge("replicasets/web", `{"spec":{"minReadySeconds":2}}`)
	until(s, 1, func() int32 { return s.replicaSet("web").Status.AvailableReplicas })
}

func TestReplicaSetsBackOffFromRejectedPods(t *testing.T) {
	s, set := newSite(t, true, 1), replicaSetOf("greedy", 1)
	set.Spec.Template.Spec.NodeName = "node-0"
	set.Spec.Template.Spec.Containers[0].Resources.Requests = corev1.ResourceList{"cpu": resource.MustParse("100")}
	began := time.Now()
	s.add(t, set)
	until(s, true, func() bool { return len(s.podsOf("greedy", "status.phase=Failed")) >= 2 })
	if pods, took := len(s.podsOf("greedy")), time.Since(began); pods > 1+int(took.Seconds()) {
		t.Errorf("%d pods were made in %v", pods, took)
	}
}

func TestReplicaSetsBackOffFromPodsThatDieYoung(t *testing.T) {
	for _, node := range []string{"node-0", "tainted", "deleted"} {
		t.Run(node, func(t *testing.T) {
			// Without kubelets, nothing but the node is the end of a pod.
			s, set := newSite(t, node == "node-0", 1), replicaSetOf("brief", 1)
			s.add(t, roomyNode("tainted", corev1.Taint{Key: "out", Effect: corev1.TaintEffectNoExecute}), roomyNode("deleted"))
			check(t, s.Settle(t.Context()))
			check(t, s.client.CoreV1().Nodes().Delete(t.Context(), "deleted", metav1.DeleteOptions{}))
			pods, err := s.client.CoreV1().Pods("default").Watch(t.Context(), metav1.ListOptions{})
			check(t, err)
			defer pods.Stop()
			set.Spec.Template.Spec.NodeName = node
			set.Spec.Template.Annotations = map[string]string{apiext.LifetimeAnnotation: "0s"}
			began := time.Now()
			s.add(t, set)
			for made := 0; made < 2; {
				if event := <-pods.ResultChan(); event.Type == watch.Added {
					made++
				}
			}
			if took := time.Since(began); took < 500*time.Millisecond {
				t.Errorf("the pod was replaced after %v", took)
			}
		})
	}
}

func TestAReplicaSetSaysWhyItHasNoPods(t *testing.T) {
	s, classless := newSite(t, false, 0), replicaSetOf("classless", 3)
	classless.Spec.Template.Spec.PriorityClassName = "late"
	s.add(t, classless, replicaSetOf("absurd", math.MaxInt32))
	for name, want := range map[string]string{"classless": "late", "absurd": "at most 150000 pods"} {
		conditions := s.replicaSet(name).Status.Conditions
		if !slices.ContainsFunc(conditions, func(c appsv1.ReplicaSetCondition) bool { return strings.Contains(c.Message, want) }) {
			t.Errorf("%s has the conditions %v, want one about %q", name, conditions, want)
		}
		events, err := s.core.Events("default").List(t.Context(), metav1.ListOptions{FieldSelector: "reason=FailedCreate,involvedObject.name=" + name})
		check(t, err)
		wantEqual(t, []int{len(events.Items), len(s.podsOf(name))}, []int{1, 0})
	}
	s.add(t, &schedulingv1.PriorityClass{ObjectMeta: named("late")})
	s.merge("replicasets/absurd", `{"spec":{"replicas":1200}}`)
	s.untilPods("classless", 3)
	until(s, 0, func() int { return len(s.replicaSet("classless").Status.Conditions) })
	until(s, 1200, func() int32 { return s.replicaSet("absurd").Status.Replicas })
}
