package quality

import (
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/result"
)

// openingFilters are those whose verdict on a node does not depend on its pods.
var openingFilters = []string{plugins.NodeUnschedulable, plugins.NodeName, plugins.TaintToleration, plugins.NodeAffinity}

// reach is where a workload can go.
type reach struct {
	pod *cluster.Pod
	// open are the nodes that it may use, and roomy those of them that have the resources for one more of its pods.
	open, roomy []cluster.NodeID
}

// describeEnd is the last use of the replay.
func (r *replay) describeEnd(q *result.Quality) error {
	for key := range r.nominees {
		r.dropNomination(key)
	}
	used, counts := map[cluster.NodeID]bool{}, map[string]map[cluster.NodeID]int{}
	for key, pod := range r.bound {
		slot, workload, ok := r.find(key)
		if !ok || r.cluster.Node(pod.Node) == nil {
			continue
		}
		if counts[workload] == nil {
			counts[workload] = map[cluster.NodeID]int{}
		}
		if counts[workload][pod.Node]++; slot >= r.Warmup {
			used[pod.Node] = true
		}
	}
	q.NodesUsed = float64(len(used))

	var reaches []reach
	for _, workload := range slices.Sorted(maps.Keys(r.workloads)) {
		open, err := r.scoring.passing(r.workloads[workload][0], openingFilters...)
		if err != nil {
			return err
		}
		for _, pod := range r.workloads[workload] {
			roomy, err := r.scoring.passing(pod, append(slices.Clip(openingFilters), plugins.NodeResourcesFit)...)
			if err != nil {
				return err
			}
			reaches = append(reaches, reach{pod, open, roomy})
		}
		if counts[workload] != nil {
			q.Skews = append(q.Skews, r.skewOf(workload, counts[workload], open))
		}
	}
	q.Resources = r.resourceUses(reaches)
	return nil
}

// skewOf counts an open node without a pod as an empty domain.
func (r *replay) skewOf(workload string, byNode map[cluster.NodeID]int, open []cluster.NodeID) result.Skew {
	for _, node := range open {
		byNode[node] += 0
	}
	zones, byZone := r.cluster.Label(corev1.LabelTopologyZone).Values, map[cluster.ValueID]int{}
	for node, pods := range byNode {
		if zones[node] != cluster.NoValue {
			byZone[zones[node]] += pods
		}
	}
	skew := result.Skew{Workload: workload, Host: span(byNode)}
	if len(byZone) > 1 {
		skew.Zone = new(span(byZone))
	}
	return skew
}

func span[K comparable](counts map[K]int) float64 {
	values := slices.Collect(maps.Values(counts))
	return float64(slices.Max(values) - slices.Min(values))
}

func (r *replay) resourceUses(reaches []reach) (uses []result.ResourceUse) {
	gpus := map[corev1.ResourceName]bool{}
	for _, node := range r.cluster.Order() {
		for name := range r.cluster.Node(node).Status.Allocatable {
			if strings.HasSuffix(string(name), "/gpu") || strings.HasSuffix(string(name), "/gpu-milli") {
				gpus[name] = true
			}
		}
	}
	add := func(name string, resources ...corev1.ResourceName) {
		var sums usage
		for _, resource := range resources {
			sums.add(r.cluster.Resource(resource), reaches)
		}
		if sums.nodes > 0 {
			uses = append(uses, sums.figures(name))
		}
	}
	add(result.CPU, corev1.ResourceCPU)
	add(result.Memory, corev1.ResourceMemory)
	add(result.GPU, slices.Sorted(maps.Keys(gpus))...)
	return uses
}

// usage sums over the nodes that offer a resource and are open to some workload.
type usage struct{ nodes, shares, squares, total, stranded float64 }

func (u *usage) add(resource *cluster.Resource, reaches []reach) {
	type standing struct{ open, wanted, usable bool }
	nodes := make([]standing, len(resource.Allocatable))
	for _, w := range reaches {
		wants := requestOf(w.pod, resource) > 0
		for _, node := range w.open {
			nodes[node].open, nodes[node].wanted = true, nodes[node].wanted || wants
		}
		for _, node := range w.roomy {
			nodes[node].usable = nodes[node].usable || wants
		}
	}
	for node, is := range nodes {
		offered, requested := float64(resource.Allocatable[node]), float64(resource.Requested[node])
		if !is.open || offered == 0 {
			continue
		}
		share := requested / offered
		u.nodes, u.shares, u.squares, u.total = u.nodes+1, u.shares+share, u.squares+share*share, u.total+offered
		if is.wanted && !is.usable {
			u.stranded += max(0, offered-requested)
		}
	}
}

func (u *usage) figures(name string) result.ResourceUse {
	mean := u.shares / u.nodes
	// Rounding keeps equal nodes from showing the sums' error as a spread.
	variance := math.Round((u.squares/u.nodes-mean*mean)*1e10) / 1e10
	return result.ResourceUse{Name: name, Utilisation: mean, Spread: math.Sqrt(max(0, variance)), Stranded: u.stranded / u.total}
}
