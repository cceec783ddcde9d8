// Package scenario turns a profile into the objects and the schedule of one cell.
package scenario

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Scenario is all that a cell creates. Objects are as a client sends them,
// without server defaults. Pods share their inner data, which is read-only.
type Scenario struct {
	// Namespaces has every one that a pod uses, "default" included.
	Namespaces []*corev1.Namespace
	Nodes      []*corev1.Node
	// Placed pods name their node, and fit its capacity, labels and taints.
	Placed []*corev1.Pod
	Storm  *Storm
}

// Build makes the scenario of one of p's cells.
func Build(p *profile.Profile, point sweep.Point) (*Scenario, error) {
	cluster := newCluster(p.Cluster.Pools, point.Nodes)
	hosts, err := place(p, newRoom(cluster))
	if err != nil {
		return nil, err
	}
	nodes := cluster.nodes()
	return &Scenario{Namespaces: namespaces(p), Nodes: nodes, Placed: placedPods(p, hosts, nodes), Storm: newStorm(p, point)}, nil
}

// Check finds whatever would make Build fail for any of p's cells, without making their objects.
func Check(p *profile.Profile) error {
	// Only placing can fail, and it depends on nothing but the cluster's size.
	for _, nodes := range p.Sweep.Nodes {
		if _, err := place(p, newRoom(newCluster(p.Cluster.Pools, nodes))); err != nil {
			return err
		}
	}
	return nil
}

func namespaces(p *profile.Profile) []*corev1.Namespace {
	used := map[string]bool{}
	for _, workload := range p.Workloads {
		used[p.Templates[workload.Template].Namespace] = true
	}
	for _, placement := range p.Cluster.Placed {
		used[p.Templates[placement.Template].Namespace] = true
	}
	var list []*corev1.Namespace
	for _, name := range slices.Sorted(maps.Keys(used)) {
		list = append(list, &corev1.Namespace{
			TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Namespace"},
			ObjectMeta: metav1.ObjectMeta{Name: name},
		})
	}
	return list
}
