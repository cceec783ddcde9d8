package fakeapi_test

import (
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func daemonSetOf(app string) *appsv1.DaemonSet {
	return &appsv1.DaemonSet{ObjectMeta: inDefault(app), Spec: appsv1.DaemonSetSpec{Selector: ofApp(app), Template: templateOf(app)}}
}

func (s *site) untilDaemons(nodes string, desired, misscheduled int) {
	s.t.Helper()
	until(s, fmt.Sprintln(nodes, true, desired, desired, desired, misscheduled), func() string {
		set, err := s.client.AppsV1().DaemonSets("default").Get(s.t.Context(), "agent", metav1.GetOptions{})
		check(s.t, err)
		status := set.Status
		return fmt.Sprintln(s.nodesOf("agent"), status.ObservedGeneration == set.Generation,
			status.DesiredNumberScheduled, status.UpdatedNumberScheduled, status.NumberAvailable, status.NumberMisscheduled)
	})
}

func TestADaemonSetFollowsTheNodes(t *testing.T) {
	withAndWithoutKubelets(t, 3, func(t *testing.T, s *site) {
		set := daemonSetOf("agent")
		set.Spec.Template.Spec.Affinity = &corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: &corev1.NodeSelector{
			NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{{Key: "exempt", Operator: corev1.NodeSelectorOpDoesNotExist}}}},
		}}}
		s.merge("nodes/node-1", `{"spec":{"unschedulable":true}}`)
		s.add(t, set, roomyNode("tainted", corev1.Taint{Key: "private", Effect: corev1.TaintEffectNoSchedule}))
		wantEqual(t, len(s.podsOf("agent", "spec.nodeName=")), 3)
		s.schedule()
		s.untilDaemons("node-0 node-1 node-2", 3, 0)

		extremes := s.extremes("agent")
		s.merge("daemonsets/agent", `{"spec":{"template":{"metadata":{"labels":{"version":"2"}}}}}`)
		s.untilDaemons("node-0 node-1 node-2", 3, 0)
		fewest, most := extremes()
		wantEqual(t, []int{fewest, most}, []int{2, 3})

		s.add(t, roomyNode("node-3"))
		s.drop("nodes/node-0", metav1.DeletePropagationBackground)
		s.merge("nodes/node-1", `{"metadata":{"labels":{"exempt":""}}}`)
		s.merge("nodes/node-2", `{"spec":{"taints":[{"key":"private","effect":"NoSchedule"}]}}`)
		s.merge("nodes/tainted", `{"spec":{"taints":null}}`)
		s.untilDaemons("node-2 node-3 tainted", 2, 1)
		pods := s.podsOf("agent")
		s.restart()
		wantEqual(t, s.podsOf("agent"), pods)
	})
}
