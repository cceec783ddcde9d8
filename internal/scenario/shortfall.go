package scenario

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Shortfalls says where pods that are expected to bind cannot, or must queue for
// room, however they are placed. It judges the largest storm at each cluster size
// of a profile that has passed Check. Silence is no promise: pods may still pack badly.
func Shortfalls(p *profile.Profile) (shortfalls []string) {
	// A trace's requests are in its rows, and its import has said which of them fit nowhere.
	if p.Load.Arrival.Shape == profile.Trace || gainsRoom(p) {
		return nil
	}
	for _, nodes := range p.Sweep.Nodes {
		free := newRoom(newCluster(p.Cluster.Pools, nodes))
		if _, err := place(withLastingPlaced(p), free); err != nil {
			continue
		}
		for _, shortfall := range free.shortfalls(p) {
			shortfalls = append(shortfalls, fmt.Sprintf("at %d nodes, %s", nodes, shortfall))
		}
	}
	return shortfalls
}

// gainsRoom says that nodes may join or placed pods be deleted, so that the cluster at the start proves nothing.
func gainsRoom(p *profile.Profile) bool {
	isNode := func(object apikinds.Object) bool {
		_, is := object.(*corev1.Node)
		return is
	}
	return slices.ContainsFunc(p.Cluster.Pools, func(pool profile.Pool) bool { return pool.Autoscale != nil }) ||
		slices.ContainsFunc(slices.Concat(p.Prepare, p.Steps), func(step profile.Step) bool {
			return step.Do == profile.Join || step.Do == profile.DeletePods || slices.ContainsFunc(step.Objects, isNode)
		})
}

// withLastingPlaced leaves out the placed pods that end, or that some workload may preempt.
func withLastingPlaced(p *profile.Profile) *profile.Profile {
	highest, stored := int32(math.MinInt32), p.StoredPods()
	for _, workload := range p.Workloads {
		if spec := stored(workload.Template).Spec; *spec.PreemptionPolicy != corev1.PreemptNever {
			highest = max(highest, *spec.Priority)
		}
	}
	kept := *p
	kept.Cluster.Placed = slices.DeleteFunc(slices.Clone(p.Cluster.Placed), func(placed profile.Placement) bool {
		pod := stored(placed.Template)
		return *pod.Spec.Priority < highest || lifetimeOf(pod) != nil
	})
	return &kept
}

func lifetimeOf(pod *corev1.Pod) *apiext.Span {
	behavior, _ := apiext.BehaviorOf(pod.Annotations) // The profile has been checked.
	return behavior.Lifetime
}

// mostAtOnce is how many pods a storm would have running if all had this lifetime, which may be nil.
func mostAtOnce(p *profile.Profile, lifetime *apiext.Span) (most int64) {
	for _, rate := range p.Sweep.Rates {
		most = max(most, int64(math.Round(atOnce(p, rate, lifetime))))
	}
	return most
}

func atOnce(p *profile.Profile, rate sweep.Rate, lifetime *apiext.Span) float64 {
	pods := float64(p.Load.Warmup + p.Load.PodsAt(rate))
	switch {
	case p.Load.Churn:
		return float64(p.Load.Warmup)
	case lifetime == nil:
		return pods
	case rate == sweep.Max: // There is no schedule to fall behind.
		return 0
	}
	return float64(rate) * lifetime.MeanUpTo(pods/float64(rate))
}

func (r *room) shortfalls(p *profile.Profile) (shortfalls []string) {
	var totalWeight int64
	for _, workload := range p.Workloads {
		totalWeight += int64(workload.Share())
	}
	used, stored := map[corev1.ResourceName]float64{}, p.StoredPods()
	for _, workload := range p.Workloads {
		if workload.Expect == profile.Wait {
			continue
		}
		lifetime := lifetimeOf(p.PodOf(workload))
		pod, count := stored(workload.Template), mostAtOnce(p, lifetime)*int64(workload.Share())/totalWeight
		pods := "its %d pods"
		if p.Load.Churn {
			count++ // A pod leaves only once its successor is bound.
		}
		if lifetime != nil || p.Load.Churn {
			pods = "the %d pods that it would run at once"
		}
		if why := r.tooLittleFor(pod, max(1, count), fmt.Sprintf(pods, max(1, count))); why != "" {
			shortfalls = append(shortfalls, fmt.Sprintf("workload %s %s", workload.Name, why))
			continue
		}
		for _, request := range r.demandOf(pod) {
			if request.amount > 0 {
				used[request.name] += float64(count) * float64(request.amount) / sum(request.free)
			}
		}
	}
	const roundingError = 1e-9
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if used[name] > 1+roundingError {
			shortfalls = append(shortfalls, fmt.Sprintf("the workloads together ask for %.1f%% of the free %s", 100*used[name], name))
		}
	}
	return shortfalls
}

// tooLittleFor says why count such pods do not fit even with the cluster to themselves, or is empty.
func (r *room) tooLittleFor(pod *corev1.Pod, count int64, pods string) string {
	var nodes []int
	for _, pool := range r.cluster.pools {
		nodes = appendAdmitting(nodes, pool, pod)
	}
	if len(nodes) == 0 {
		return "fits no node: check its nodeSelector, node affinity and tolerations against the pools"
	}
	d, fitted := r.demandOf(pod), int64(0)
	var lacking []string
	for _, node := range nodes {
		n, name := d.copies(node)
		if fitted += n; fitted >= count {
			return ""
		}
		if !slices.Contains(lacking, string(name)) {
			lacking = append(lacking, string(name))
		}
	}
	return fmt.Sprintf("has room for %d of %s before the nodes run out of %s", fitted, pods, strings.Join(lacking, " or "))
}

// sum is a float because a large cluster's bytes overflow 64 bits.
func sum(amounts []int64) (total float64) {
	for _, amount := range amounts {
		total += float64(amount)
	}
	return total
}
