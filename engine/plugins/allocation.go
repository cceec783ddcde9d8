package plugins

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/schedrules"
)

// weighted is a resource that a plugin scores by.
type weighted struct {
	resource *cluster.Resource
	weight   int64
}

func weightedResources(c *cluster.Cluster, specs []configv1.ResourceSpec) (resources []weighted) {
	for _, spec := range specs {
		if name := corev1.ResourceName(spec.Name); name != corev1.ResourcePods {
			resources = append(resources, weighted{c.Resource(name), spec.Weight})
		}
	}
	return resources
}

// isCPUAndMemory spots the default list, which has loops of its own.
func isCPUAndMemory(resources []weighted) bool {
	return len(resources) == 2 && resources[0].weight == resources[1].weight &&
		resources[0].resource.Name == corev1.ResourceCPU && resources[1].resource.Name == corev1.ResourceMemory
}

// requestFor returns the pod's request for a resource, which may be for none of it.
func requestFor(pod *cluster.Pod, resource *cluster.Resource) cluster.Request {
	for _, request := range pod.Requests {
		if request.Resource == resource {
			return request
		}
	}
	return cluster.Request{Resource: resource}
}

// concernsEveryPod reports whether a resource is scored even for a pod that requests none of it.
func concernsEveryPod(resource *cluster.Resource) bool {
	return resource.Name == corev1.ResourceCPU || resource.Name == corev1.ResourceMemory || resource.Name == corev1.ResourceEphemeralStorage
}

// allocationScorer is NodeResourcesFit's score: a weighted mean over the resources that a node has.
type allocationScorer struct {
	strategy  configv1.ScoringStrategyType
	resources []weighted
	isDefault bool
	curve     curve   // for RequestedToCapacityRatio
	weights   []int64 // parallel to the nodes being scored
}

func newAllocationScorer(c *cluster.Cluster, strategy *configv1.ScoringStrategy) allocationScorer {
	s := allocationScorer{strategy: strategy.Type, resources: weightedResources(c, strategy.Resources)}
	s.isDefault = s.strategy == configv1.LeastAllocated && isCPUAndMemory(s.resources)
	if s.strategy == configv1.RequestedToCapacityRatio {
		s.curve = newCurve(strategy.RequestedToCapacityRatio.Shape)
	}
	return s
}

func (s *allocationScorer) Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	if s.isDefault {
		scoreFreeCPUAndMemory(pod, nodes, scores)
		return
	}
	s.weights = slices.Grow(s.weights[:0], len(nodes))[:len(nodes)]
	clear(s.weights)
	clear(scores)
	for _, r := range s.resources {
		if incoming := requestFor(pod, r.resource).Incoming; incoming > 0 || concernsEveryPod(r.resource) {
			s.add(r, incoming, nodes, scores)
		}
	}
	rounds := s.strategy == configv1.RequestedToCapacityRatio
	for i, weight := range s.weights {
		switch {
		case weight == 0:
		case rounds:
			scores[i] = (2*scores[i] + weight) / (2 * weight)
		default:
			scores[i] /= weight
		}
	}
}

// add puts one resource into the nodes' weighted sums.
func (s *allocationScorer) add(r weighted, incoming int64, nodes []cluster.NodeID, sums []int64) {
	byFree, byCurve := s.strategy == configv1.LeastAllocated, s.strategy == configv1.RequestedToCapacityRatio
	for i, node := range nodes {
		total := r.resource.Allocatable[node]
		if total == 0 {
			continue
		}
		part := min(r.resource.NonZero[node]+incoming, total)
		if byFree {
			part = total - part
		}
		score := percent(part, total)
		if byCurve {
			if score = s.curve[score]; score == 0 {
				continue // kube-scheduler leaves its weight out too
			}
		}
		sums[i] += r.weight * score
		s.weights[i] += r.weight
	}
}

// scoreFreeCPUAndMemory is the default strategy in one pass.
func scoreFreeCPUAndMemory(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	cpu, memory := pod.Requests[cluster.CPU], pod.Requests[cluster.Memory]
	cpuTotal, memoryTotal := cpu.Resource.Allocatable, memory.Resource.Allocatable
	cpuUsed, memoryUsed := cpu.Resource.NonZero[:len(cpuTotal)], memory.Resource.NonZero[:len(cpuTotal)]
	memoryTotal, scores = memoryTotal[:len(cpuTotal)], scores[:len(nodes)]
	for i, node := range nodes {
		cpus, bytes := cpuTotal[node], memoryTotal[node]
		score := percent(cpus-cpuUsed[node]-cpu.Incoming, cpus) + percent(bytes-memoryUsed[node]-memory.Incoming, bytes)
		if cpus != 0 && bytes != 0 {
			score >>= 1
		}
		scores[i] = score
	}
}

// curve gives the score for each percentage in use.
type curve [101]int64

// newCurve joins the points with straight lines, and is flat beyond them.
func newCurve(points []configv1.UtilizationShapePoint) (c curve) {
	const scale = engine.MaxScore / schedrules.MaxShapeScore
	from := configv1.UtilizationShapePoint{Utilization: -1, Score: points[0].Score}
	end := configv1.UtilizationShapePoint{Utilization: 100, Score: points[len(points)-1].Score}
	for _, to := range append(slices.Clip(points), end) {
		for used := from.Utilization + 1; used <= to.Utilization; used++ {
			rise := scale * (to.Score - from.Score) * (used - from.Utilization) / (to.Utilization - from.Utilization)
			c[used] = int64(scale*from.Score + rise)
		}
		from = to
	}
	return c
}

// exactFloat bounds the wholes for which a float64 division, much faster than
// an integer one, truncates to the same percentage: a quotient below 128 is
// rounded by at most 2⁻⁴⁷, and lies at least 1/whole below the next integer.
const exactFloat = 1 << 46

// percent returns 100×part÷whole for part ≤ whole, and 0 unless part is positive.
func percent(part, whole int64) int64 {
	switch {
	case part <= 0:
		return 0
	case whole < exactFloat:
		return int64(float64(part*engine.MaxScore) / float64(whole))
	}
	return part * engine.MaxScore / whole
}
