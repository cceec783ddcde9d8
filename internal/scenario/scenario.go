package scenario

import (
	"fmt"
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
	// Placed pods name their node. Unless the profile chose it, they fit its capacity, labels and taints.
	Placed []*corev1.Pod
	// Filling has those of Placed that stand in for each workload, to reach a fullness.
	Filling map[*Workload][]*corev1.Pod
	Storm   *Storm
}

// Build makes the scenario of one of p's cells.
func Build(p *profile.Profile, point sweep.Point) (*Scenario, error) {
	cluster := newCluster(p.Cluster.Pools, point.Nodes)
	storm, owners, err := newStorm(p, point)
	if err != nil {
		return nil, err
	}
	layout, err := layOut(p, point, cluster, storm)
	if err != nil {
		return nil, err
	}
	nodes := cluster.nodes()
	placed := placedPods(p, layout, cluster, nodes)
	return &Scenario{
		Objects: slices.Concat(missingNamespaces(p), p.Objects, cluster.csiNodes(p.Objects), owners),
		Nodes:   nodes, Placed: placed, Filling: layout.fillingOf(storm, placed), Storm: storm,
	}, nil
}

// layout says where the pods stand that precede the storm.
type layout struct {
	// hosts has the nodes of each of the profile's placements.
	hosts   [][]int
	filling []*ingredient
}

// layOut needs the storm only if the point has a fullness.
func layOut(p *profile.Profile, point sweep.Point, c *cluster, storm *Storm) (l layout, err error) {
	if err := checkChurn(p, point.Fullness); err != nil {
		return l, err
	}
	free := newRoom(c)
	if l.hosts, err = place(p, free); err != nil || point.Fullness == 0 {
		return l, err
	}
	if l.filling, err = fill(p, point.Fullness, storm, free); err != nil {
		err = fmt.Errorf("%s: a fullness of %d%% cannot be reached at %d nodes: %w", p.FullnessAt[point.Fullness], point.Fullness, point.Nodes, err)
	}
	return l, err
}

// Check finds whatever would make Build fail for any of p's cells, without making their objects.
func Check(p *profile.Profile) error {
	checked := map[sweep.Point]bool{}
	for _, cell := range p.Cells() {
		// Only placing can fail. It depends on the cluster's size and, with a fullness, on the storm.
		point := sweep.Point{Nodes: cell.Nodes}
		if cell.Fullness > 0 {
			point.Fullness, point.Rate, point.Repeat = cell.Fullness, cell.Rate, cell.Repeat
		}
		if checked[point] {
			continue
		}
		checked[point] = true
		var storm *Storm
		if point.Fullness > 0 {
			var err error
			if storm, _, err = newStorm(p, point); err != nil {
				return err
			}
		}
		if _, err := layOut(p, point, newCluster(p.Cluster.Pools, point.Nodes), storm); err != nil {
			return err
		}
	}
	return nil
}
