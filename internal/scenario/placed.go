package scenario

import (
	"maps"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/profile"
)

// placedPods names pods so that none ends in a bare number, as a storm's pods do.
func placedPods(p *profile.Profile, l layout, c *cluster, nodes []*corev1.Node) []*corev1.Pod {
	var pods []*corev1.Pod
	add := func(name string, template *corev1.Pod, hosts []int) {
		template = running(p, template)
		for i, node := range hosts {
			pod := *profile.Numbered(template, i)
			pod.Name = name + "-placed" + strconv.Itoa(len(pods))
			pod.Spec.NodeName = nodes[node].Name
			pods = append(pods, &pod)
		}
	}
	for i, placement := range p.Cluster.Placed {
		add(placement.Template, p.Templates[placement.Template], l.hosts[i])
		if len(placement.Started) > 0 {
			date(pods[len(pods)-len(l.hosts[i]):], l.hosts[i], placement, c.named(placement.Pools)[0])
		}
	}
	for _, in := range l.filling {
		add(in.Template, ballast(p.Templates[in.Template]), in.placedBefore)
	}
	return pods
}

// date gives each of a placement's pods, which are on hosts, the start time of the pod that it copies.
func date(pods []*corev1.Pod, hosts []int, placement profile.Placement, pool scaledPool) {
	dawn := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	ranks, dated := map[int][]int{}, map[int]int{}
	for i, rank := range placement.Started {
		original := i
		if len(placement.On) > 0 {
			original = placement.On[i]
		}
		ranks[original] = append(ranks[original], rank)
	}
	for i, node := range hosts {
		if rank := ranks[(node-pool.first)%pool.Nodes][dated[node]]; rank > 0 {
			pods[i].Annotations = maps.Clone(pods[i].Annotations)
			metav1.SetMetaDataAnnotation(&pods[i].ObjectMeta, apiext.StartedAtAnnotation, dawn.Add(time.Duration(rank)*time.Second).Format(time.RFC3339))
		}
		dated[node]++
	}
}

// running returns the template of pods that kubelets need not start.
func running(p *profile.Profile, template *corev1.Pod) *corev1.Pod {
	if p.Kubelets == nil {
		return template
	}
	pod := *template
	pod.Annotations = maps.Clone(pod.Annotations)
	metav1.SetMetaDataAnnotation(&pod.ObjectMeta, apiext.AlreadyRunningAnnotation, "true")
	return &pod
}

// Newcomer is a node that joins a cell, with all that comes with it. The objects are the caller's to change.
type Newcomer struct {
	Node *corev1.Node
	// CSINode is nil if the pool has no volume limits.
	CSINode *storagev1.CSINode
	// Pods are those of the perNode placements that the node admits. They name it already.
	Pods []*corev1.Pod
}

// NewNode makes the i-th node of one of p's pools.
func NewNode(p *profile.Profile, pool *profile.Pool, i int) Newcomer {
	n := Newcomer{Node: pool.Node(i).DeepCopy()}
	if len(pool.VolumeLimits) > 0 {
		n.CSINode = pool.CSINode(i)
	}
	stored := p.StoredPods()
	for _, placement := range p.Cluster.Placed {
		if placement.PerNode == 0 || len(placement.Pools) > 0 && !slices.Contains(placement.Pools, pool.Name) || !isHost(n.Node, stored(placement.Template)) {
			continue
		}
		for k := range placement.PerNode {
			pod := profile.Numbered(running(p, p.Templates[placement.Template]), i*placement.PerNode+k).DeepCopy()
			pod.Name = placement.Template + "-" + pool.Name + "-" + strconv.Itoa(i) + "-placed" + strconv.Itoa(len(n.Pods))
			pod.Spec.NodeName = n.Node.Name
			n.Pods = append(n.Pods, pod)
		}
	}
	return n
}
