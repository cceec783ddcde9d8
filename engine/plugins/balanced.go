package plugins

import (
	"math"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// balancedAllocation prefers nodes that would have equal shares of CPU and memory in use.
type balancedAllocation struct{}

func newBalancedAllocation(*cluster.Cluster) engine.Plugin { return balancedAllocation{} }

func (balancedAllocation) Name() string { return "NodeResourcesBalancedAllocation" }

func (balancedAllocation) PreScore(pod *cluster.Pod, _ []cluster.NodeID) *engine.Status {
	return skipUnless(pod.Requests[cluster.CPU].Amount > 0 || pod.Requests[cluster.Memory].Amount > 0)
}

func (balancedAllocation) Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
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
