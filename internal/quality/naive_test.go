package quality

import (
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/result"
)

// totals builds a cluster from nothing, and scores the pod on each feasible node.
func (w *world) totals(pod *corev1.Pod) map[string]int64 {
	c := cluster.New()
	for _, node := range w.nodes {
		c.SetNode(node)
	}
	for _, other := range w.bound {
		c.Place(c.NewPod(other), other.Spec.NodeName)
	}
	framework, _ := engine.NewFramework(c, engine.Profile{Plugins: plugins.Default()})
	verdict, _ := framework.Explain(c.NewPod(pod))
	totals := map[string]int64{}
	for _, node := range verdict.Feasible {
		totals[node] = 0
		for _, score := range verdict.Scores[node] {
			totals[node] += score
		}
	}
	return totals
}

func (w *world) node(name string) *corev1.Node {
	return w.nodes[slices.IndexFunc(w.nodes, func(n *corev1.Node) bool { return n.Name == name })]
}

func (w *world) count(app, key, value string, terminatingToo bool) (pods int) {
	for _, pod := range w.bound {
		if pod.Labels["app"] == app && w.node(pod.Spec.NodeName).Labels[key] == value && (terminatingToo || pod.DeletionTimestamp == nil) {
			pods++
		}
	}
	return pods
}

// wishes says by kind whether a node meets the preferences of one of newPod's workloads.
func (w *world) wishes(workload string, node *corev1.Node) map[string]bool {
	met := map[string]bool{"taints": node.Spec.Taints == nil}
	switch workload {
	case "apart":
		met["podAntiAffinity"] = w.count("apart", host, node.Name, true) == 0
	case "near":
		met["podAffinity"] = w.count("fast", host, node.Name, true) > 0
	case "fast":
		met["nodeAffinity"] = node.Labels["disk"] == "ssd"
	case "spread":
		in := func(value string) int { return w.count("spread", zone, value, false) }
		met["topologySpread"] = in(node.Labels[zone]) == min(in("0"), in("1"), in("2"))
	case "train":
		met["taints"] = true
	}
	return met
}

// tallyWishes adds a binding to counts that are in the order of kinds.
func (w *world) tallyWishes(counts []result.Preference, workload, chosen string, feasible []string) {
	for i := range counts {
		met, has := w.wishes(workload, w.node(chosen))[counts[i].Kind]
		some := func(want bool) bool {
			return slices.ContainsFunc(feasible, func(name string) bool { return w.wishes(workload, w.node(name))[counts[i].Kind] == want })
		}
		if has && some(true) && (counts[i].Kind != "taints" || some(false)) {
			if counts[i].Attainable++; !met {
				counts[i].Missed++
			}
		}
	}
}

func request(pod *corev1.Pod, name corev1.ResourceName) float64 {
	return new(pod.Spec.Containers[0].Resources.Requests[name]).AsApproximateFloat64()
}

func (w *world) room(node *corev1.Node, name corev1.ResourceName) (free, all float64) {
	all = new(node.Status.Allocatable[name]).AsApproximateFloat64()
	free = all
	for _, pod := range w.bound {
		if pod.Spec.NodeName == node.Name {
			free -= request(pod, name)
		}
	}
	return free, all
}

func mayUse(workload string, node *corev1.Node) bool {
	return workload != "train" || node.Labels["disk"] == "ssd"
}

func (w *world) use(label string, name corev1.ResourceName) result.ResourceUse {
	use := result.ResourceUse{Name: label}
	var shares []float64
	var total float64
	for _, node := range w.nodes {
		free, all := w.room(node, name)
		if all == 0 {
			continue
		}
		shares, total = append(shares, 1-free/all), total+all
		wanted, usable := false, false
		for _, workload := range workloads {
			if pod := newPod(workload, 0); mayUse(workload, node) && request(pod, name) > 0 {
				wanted = true
				usable = usable || !slices.ContainsFunc([]corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory, gpu}, func(r corev1.ResourceName) bool {
					left, _ := w.room(node, r)
					return request(pod, r) > left
				})
			}
		}
		if wanted && !usable {
			use.Stranded += free
		}
	}
	for _, share := range shares {
		use.Utilisation += share / float64(len(shares))
	}
	for _, share := range shares {
		use.Spread += (share - use.Utilisation) * (share - use.Utilisation) / float64(len(shares))
	}
	use.Spread, use.Stranded = math.Sqrt(use.Spread), use.Stranded/total
	return use
}

func (w *world) describeEnd(q *result.Quality, warmup int) {
	for _, node := range w.nodes {
		if slices.ContainsFunc(w.bound, func(pod *corev1.Pod) bool {
			slot, _, _ := find("", pod.Name)
			return pod.Spec.NodeName == node.Name && slot >= warmup
		}) {
			q.NodesUsed++
		}
	}
	q.Resources = []result.ResourceUse{w.use(result.CPU, corev1.ResourceCPU), w.use(result.Memory, corev1.ResourceMemory), w.use(result.GPU, gpu)}
	for _, workload := range workloads {
		var zones, hosts []int
		for _, node := range w.nodes {
			if mayUse(workload, node) {
				zones, hosts = append(zones, w.count(workload, zone, node.Labels[zone], true)), append(hosts, w.count(workload, host, node.Name, true))
			}
		}
		if slices.Max(hosts) > 0 {
			q.Skews = append(q.Skews, result.Skew{
				Workload: workload, Zone: new(float64(slices.Max(zones) - slices.Min(zones))), Host: float64(slices.Max(hosts) - slices.Min(hosts)),
			})
		}
	}
}
