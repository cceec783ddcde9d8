package autoscaler

import (
	"context"
	"fmt"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// site is a cluster to plan for. It stands in for the stage.
type site struct {
	moving.Snapshot
	config *configv1.KubeSchedulerConfiguration
	pools  []*pool
	// agent is the millicores of the pod that each node comes with, or 0.
	agent int
	named int
}

// addPool takes 0 for most if the pool may not grow.
func (s *site) addPool(name string, cpus, nodes, most int, zones ...string) *pool {
	p := &pool{
		Pool:   &profile.Pool{Name: name, MaxPods: 110, Zones: zones, Resources: corev1.ResourceList{corev1.ResourceCPU: *resource.NewQuantity(int64(cpus), resource.DecimalSI)}},
		record: result.ScaledPool{Name: name, Max: most},
	}
	if most > 0 {
		p.Autoscale = &profile.Autoscale{Max: most}
	}
	s.pools = append(s.pools, p)
	for i := range nodes {
		s.join(s.Reserve(name, p.zones()[i%len(p.zones())]))
	}
	return p
}

func (s *site) join(node *corev1.Node) {
	s.Nodes, s.Pods = append(s.Nodes, node), append(s.Pods, s.Residents(node)...)
}

func (*site) PoolOf(node *corev1.Node) string { return node.Labels[profile.PoolLabel] }

func (s *site) Preview(name, zone string) *corev1.Node {
	for _, p := range s.pools {
		if p.Name == name {
			node := p.Node(s.named)
			if zone != "" {
				node.Labels[corev1.LabelTopologyZone] = zone
			}
			return node
		}
	}
	panic("no pool " + name)
}

func (s *site) Reserve(name, zone string) *corev1.Node {
	node := s.Preview(name, zone)
	s.named++
	return node
}

func (s *site) Residents(node *corev1.Node) []*corev1.Pod {
	if s.agent == 0 {
		return nil
	}
	pod := newPod("agent", node.Name, s.agent)
	pod.Spec.NodeName = node.Name
	return []*corev1.Pod{pod}
}

func (*site) WorkloadOf(pod *corev1.Pod) string { return pod.Labels["app"] }
func (*site) StaysOnNode(pod *corev1.Pod) bool  { return strings.HasPrefix(pod.Name, "agent-") }
func (*site) Replaceable(pod *corev1.Pod) bool  { return len(pod.OwnerReferences) > 0 }

func newPod(app, suffix string, millicores int) *corev1.Pod {
	requests := corev1.ResourceList{corev1.ResourceCPU: *resource.NewMilliQuantity(int64(millicores), resource.DecimalSI)}
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: app + "-" + suffix, UID: types.UID(app + suffix), Labels: map[string]string{"app": app}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "c", Resources: corev1.ResourceRequirements{Requests: requests}}}},
	}
}

type edit func(*corev1.Pod)

func (s *site) addPod(app string, millicores int, edits []edit) *corev1.Pod {
	pod := newPod(app, fmt.Sprint(len(s.Pods)), millicores)
	for _, edit := range edits {
		edit(pod)
	}
	s.Pods = append(s.Pods, pod)
	return pod
}

// wait adds unschedulable pods.
func (s *site) wait(app string, pods, millicores int, edits ...edit) {
	for range pods {
		s.addPod(app, millicores, edits).Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable},
		}
	}
}

// run adds a pod on each of these nodes.
func (s *site) run(app string, millicores int, nodes []int, edits ...edit) {
	for _, node := range nodes {
		s.addPod(app, millicores, edits).Spec.NodeName = s.Nodes[node].Name
	}
}

// deploy is run for the pods of a ReplicaSet.
func (s *site) deploy(millicores int, nodes []int, edits ...edit) {
	const app = "web"
	s.Objects = append(s.Objects, &appsv1.ReplicaSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: app}, Spec: appsv1.ReplicaSetSpec{Replicas: new(int32(len(nodes)))},
	})
	s.run(app, millicores, nodes, append(edits, func(pod *corev1.Pod) {
		pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: app, Controller: new(true)}}
	})...)
}

func selecting(key, value string) edit {
	return func(pod *corev1.Pod) { pod.Spec.NodeSelector = map[string]string{key: value} }
}

func apart(key string) edit {
	return func(pod *corev1.Pod) {
		term := corev1.PodAffinityTerm{TopologyKey: key, LabelSelector: &metav1.LabelSelector{MatchLabels: pod.Labels}}
		pod.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{term}}}
	}
}

func overZones(pod *corev1.Pod) {
	pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		TopologyKey: corev1.LabelTopologyZone, MaxSkew: 1, WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: &metav1.LabelSelector{MatchLabels: pod.Labels},
	}}
}

func (s *site) world() *whatif.World {
	w, err := whatif.New(s.config, s.Snapshot)
	if err != nil {
		panic(err)
	}
	return w
}

func (s *site) plan(earlier outlook) *growth {
	return planGrowth(context.Background(), s.world(), s, s.pools, earlier)
}
