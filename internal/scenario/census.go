package scenario

import (
	"slices"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Amount is a number of objects, and their size together in protobuf, as a client sends them.
type Amount struct{ Count, Bytes float64 }

func (a *Amount) add(count float64, bytes int) {
	a.Count, a.Bytes = a.Count+count, a.Bytes+count*float64(bytes)
}

// Census is how much a cell creates, less the nodes that join later and what is made again.
type Census struct {
	// Placed pods and Others are there before the scheduler starts.
	Nodes, Placed, Others Amount
	// Of the pods that arrive, Lasting are there together, and Passing are the rest. Waiting are those of Lasting that may stay unbound.
	Lasting, Passing, Waiting Amount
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
	census.addStorm(p, point.Rate)
	census.addMoves(p, point.Nodes)
	return census, nil
}

func (c *Census) addStorm(p *profile.Profile, rate sweep.Rate) {
	var weights float64
	for _, w := range p.Workloads {
		weights += float64(w.Share())
	}
	offered := float64(p.Load.Warmup + p.Load.PodsAt(rate))
	for _, w := range p.Workloads {
		pod, share := p.PodOf(w), float64(w.Share())/weights
		lasting := min(offered, atOnce(p, rate, lifetimeOf(pod)))
		switch {
		case w.Expect == profile.Wait:
			lasting = offered
			c.Waiting.add(share*offered, pod.Size())
		case p.Load.Arrival.Shape == profile.Trace && p.Kubelets != nil:
			lasting = 0 // Their lifetimes are in the trace.
		}
		c.Lasting.add(share*lasting, pod.Size())
		c.Passing.add(share*(offered-lasting), pod.Size())
	}
}

// addMoves counts the pods of steps, and each Deployment at its largest.
func (c *Census) addMoves(p *profile.Profile, nodes int) {
	replicas := map[string]int{}
	for _, step := range slices.Concat(p.Prepare, p.Steps) {
		switch step.Do {
		case profile.CreatePods:
			c.Lasting.add(float64(step.Count), p.Templates[step.Template].Size())
		case profile.Scale:
			replicas[step.Deployment] = max(replicas[step.Deployment], *step.Replicas)
		default:
		}
	}
	for _, d := range p.Deployments {
		c.Lasting.add(float64(p.Scaled(max(d.Replicas, replicas[d.Name]), nodes)), p.Templates[d.Template].Size())
	}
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
