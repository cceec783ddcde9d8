package plugins

import (
	"math"
	"slices"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// balancedAllocation prefers nodes that would have equal shares of each resource in use.
type balancedAllocation struct {
	resources []weighted
	isDefault bool

	requests []cluster.Request
	shares   []float64
}

func newBalancedAllocation(args configv1.NodeResourcesBalancedAllocationArgs) constructor {
	return func(c *cluster.Cluster) engine.Plugin {
		resources := weightedResources(c, args.Resources)
		return &balancedAllocation{resources: resources, isDefault: isCPUAndMemory(resources)}
	}
}

func (*balancedAllocation) Name() string { return NodeResourcesBalancedAllocation }

func (p *balancedAllocation) PreScore(pod *cluster.Pod, _ []cluster.NodeID) *engine.Status {
	return skipUnless(slices.ContainsFunc(p.resources, func(r weighted) bool { return requestFor(pod, r.resource).Amount > 0 }))
}

func (p *balancedAllocation) Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	if p.isDefault {
		scoreCPUAgainstMemory(pod, nodes, scores)
		return
	}
	p.requests = p.requests[:0]
	for _, r := range p.resources {
		if request := requestFor(pod, r.resource); request.Amount > 0 || concernsEveryPod(r.resource) {
			p.requests = append(p.requests, request)
		}
	}
	for i, node := range nodes {
		p.shares = p.shares[:0]
		for _, request := range p.requests {
			if total := request.Resource.Allocatable[node]; total != 0 {
				p.shares = append(p.shares, share(request.Resource.Requested[node]+request.Amount, total))
			}
		}
		scores[i] = int64((1 - standardDeviation(p.shares)) * engine.MaxScore)
	}
}

func standardDeviation(shares []float64) float64 {
	switch len(shares) {
	case 0, 1:
		return 0
	case 2:
		return math.Abs((shares[0] - shares[1]) / 2) // the general formula rounds differently
	}
	var sum, squares float64
	for _, s := range shares {
		sum += s
	}
	n := float64(len(shares))
	for _, s := range shares {
		squares += (s - sum/n) * (s - sum/n)
	}
	return math.Sqrt(squares / n)
}

// scoreCPUAgainstMemory is Score for the default resources, in one pass.
func scoreCPUAgainstMemory(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	cpu, memory := pod.Requests[cluster.CPU], pod.Requests[cluster.Memory]
	cpuTotal, memoryTotal := cpu.Resource.Allocatable, memory.Resource.Allocatable
	cpuUsed, memoryUsed := cpu.Resource.Requested[:len(cpuTotal)], memory.Resource.Requested[:len(cpuTotal)]
	memoryTotal, scores = memoryTotal[:len(cpuTotal)], scores[:len(nodes)]
	for i, node := range nodes {
		deviation := 0.0
		if cpus, bytes := cpuTotal[node], memoryTotal[node]; cpus != 0 && bytes != 0 {
			deviation = math.Abs((share(cpuUsed[node]+cpu.Amount, cpus) - share(memoryUsed[node]+memory.Amount, bytes)) / 2)
		}
		scores[i] = int64((1 - deviation) * engine.MaxScore)
	}
}

func share(used, total int64) float64 { return float64(min(used, total)) / float64(total) }
