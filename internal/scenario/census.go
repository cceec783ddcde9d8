package scenario

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Amount is a number of objects, and their size together in protobuf, as a client sends them.
type Amount struct{ Count, Bytes float64 }

func (a *Amount) add(count float64, bytes int) {
	a.Count, a.Bytes = a.Count+count, a.Bytes+count*float64(bytes)
}

// Census is how much a cell creates, less what an autoscaler adds and what is made again.
type Census struct {
	// Placed pods and Others are there before the scheduler starts.
	Nodes, Placed, Others Amount
	// Lasting pods arrive and stay. Passing ones end, or make another leave.
	Lasting, Passing Amount
}

// Counter takes the census of p's cells without making their objects.
type Counter struct {
	profile *profile.Profile
	// standing has what precedes the storm, by the number of nodes and the fullness.
	standing map[[2]int]Census
}

// NewCounter takes a profile that has passed Check.
func NewCounter(p *profile.Profile) *Counter { return &Counter{p, map[[2]int]Census{}} }

// Count returns the census of one cell.
func (c *Counter) Count(point sweep.Point) (census Census, err error) {
	p, key := c.profile, [2]int{point.Nodes, point.Fullness}
	census, known := c.standing[key]
	if !known {
		if census, err = countStanding(p, point); err != nil {
			return census, err
		}
		c.standing[key] = census
	}
	arrive := func(count float64, pod *corev1.Pod, passes bool) {
		if passes || lifetimeOf(pod) != nil {
			census.Passing.add(count, pod.Size())
		} else {
			census.Lasting.add(count, pod.Size())
		}
	}
	var weights float64
	for _, w := range p.Workloads {
		weights += float64(w.Weight)
	}
	offered := float64(p.Load.Warmup + p.Load.PodsAt(point.Rate))
	for _, w := range p.Workloads {
		arrive(offered*float64(w.Weight)/weights, p.PodOf(w), p.Load.Churn || p.Load.Arrival.Shape == profile.Trace && p.Kubelets != nil)
	}
	for _, d := range p.Deployments {
		arrive(float64(d.Replicas), p.Templates[d.Template], false)
	}
	for _, steps := range [][]profile.Step{p.Prepare, p.Steps} {
		for _, step := range steps {
			if step.Do == profile.CreatePods {
				arrive(float64(step.Count), p.Templates[step.Template], false)
			}
		}
	}
	return census, nil
}

func countStanding(p *profile.Profile, point sweep.Point) (census Census, err error) {
	var storm *Storm
	if point.Fullness > 0 {
		if storm, _, err = newStorm(p, point); err != nil {
			return census, err
		}
	}
	cluster := newCluster(p.Cluster.Pools, point.Nodes)
	layout, err := layOut(p, point, cluster, storm)
	if err != nil {
		return census, err
	}
	for _, pool := range cluster.pools {
		if pool.size > 0 {
			census.Nodes.add(float64(pool.size), pool.Node(0).Size())
		}
	}
	for i, placement := range p.Cluster.Placed {
		census.Placed.add(float64(len(layout.hosts[i])), p.Templates[placement.Template].Size())
	}
	for _, in := range layout.filling {
		census.Placed.add(float64(len(in.placedBefore)), ballast(p.Templates[in.Template]).Size())
	}
	for _, object := range p.Objects {
		census.Others.add(1, object.Size())
	}
	return census, nil
}
