// Package scenario turns a profile into the objects and the schedule of one cell.
package scenario

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Scenario is all that a cell creates. Objects are as a client sends them,
// without server defaults. They share their inner data, which is read-only.
type Scenario struct {
	// Objects are the profile's own, and those that its pools and pods imply.
	Objects []apikinds.Object
	Nodes   []*corev1.Node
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
	storm, owners := newStorm(p, point)
	return &Scenario{
		Objects: slices.Concat(missingNamespaces(p), p.Objects, cluster.csiNodes(), owners),
		Nodes:   nodes, Placed: placedPods(p, hosts, nodes), Storm: storm,
	}, nil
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
