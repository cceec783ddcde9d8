package scenario

import (
	"errors"
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/profile"
)

// placer fills a cluster. It ignores the profile's seed, so that every repeat
// starts from the same cluster, and pods that fit once always do.
type placer struct {
	room *room
	// future has a first node for each pool that is empty as yet.
	future *room
	random *rand.Rand
	placed int
}

// place returns, for each of p's placements, the node of each of its pods. It takes their room from free.
func place(p *profile.Profile, free *room) ([][]int, error) {
	const mostProblems = 50
	pl := &placer{room: free, future: newRoom(firstNodes(p.Cluster.Pools)), random: newRandom(0, 0, placementStream)}
	hosts, stored := make([][]int, len(p.Cluster.Placed)), p.StoredPods()
	var problems []error
	// Pods that have no choice of node go first, before others take their room.
	for _, way := range []struct {
		applies func(profile.Placement) bool
		place   func(profile.Placement, *corev1.Pod, demand) ([]int, error)
	}{
		{func(of profile.Placement) bool { return of.PerNode > 0 }, pl.perNode},
		{func(of profile.Placement) bool { return len(of.On) > 0 }, pl.tile},
		{func(of profile.Placement) bool { return of.Pods > 0 }, pl.anywhere},
	} {
		for i, placement := range p.Cluster.Placed {
			if !way.applies(placement) {
				continue
			}
			pod, err := stored(placement.Template), errNumbered
			if d := free.demandOf(pod); !d.numbered() {
				hosts[i], err = way.place(placement, pod, d)
			}
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: cluster.placed[%d]: at %d nodes, %w", placement.Position, i, free.cluster.size, err))
			}
			if errors.Is(err, errTooManyPlaced) || len(problems) == mostProblems {
				return nil, errors.Join(problems...)
			}
		}
	}
	return hosts, errors.Join(problems...)
}

var (
	errTooManyPlaced = fmt.Errorf("more than %d pods would be placed beforehand: place fewer, or use fewer nodes", profile.MaxPlaced)
	errNumbered      = fmt.Errorf("a resource with %s in its name cannot be placed beforehand: create such pods with a createPods step", profile.IndexPlaceholder)
)

func errNotAdmitted(template string) error {
	return fmt.Errorf("no node admits template %q: check its nodeSelector, node affinity and tolerations against the pools", template)
}

func firstNodes(pools []profile.Pool) *cluster {
	sizes := make([]int, len(pools))
	for i := range pools {
		if pools[i].Nodes == 0 {
			sizes[i] = 1
		}
	}
	return clusterOf(pools, sizes)
}

// count adds to the pods placed, before any is.
func (pl *placer) count(pods int64) error {
	if pods > int64(profile.MaxPlaced-pl.placed) {
		return errTooManyPlaced
	}
	pl.placed += int(pods)
	return nil
}

func (pl *placer) perNode(placement profile.Placement, pod *corev1.Pod, d demand) ([]int, error) {
	hosting := func(r *room) (nodes []int) {
		for _, pool := range r.cluster.named(placement.Pools) {
			nodes = appendHosting(nodes, pool, pod)
		}
		return nodes
	}
	nodes, future := hosting(pl.room), hosting(pl.future)
	if len(nodes)+len(future) == 0 {
		return nil, errNotAdmitted(placement.Template)
	}
	if err := pl.count(int64(placement.PerNode) * int64(len(nodes)+len(future))); err != nil {
		return nil, err
	}
	if _, err := onEvery(future, placement.PerNode, pl.future.demandOf(pod)); err != nil {
		return nil, fmt.Errorf("once a pool of 0 nodes grows, %w", err)
	}
	return onEvery(nodes, placement.PerNode, d)
}

func onEvery(nodes []int, each int, d demand) ([]int, error) {
	hosts := make([]int, 0, len(nodes)*each)
	for _, node := range nodes {
		for fitted := range each {
			if lacking := d.take(node); lacking != "" {
				return nil, fmt.Errorf("a node runs out of %s after %d of its %d pods: lower perNode or the requests, or name the pools", lacking, fitted, each)
			}
			hosts = append(hosts, node)
		}
	}
	return hosts, nil
}

// tile gives each node the pods of the one that it copies. It checks nothing: a real
// cluster's nodes may have been tainted, relabelled or overcommitted since their pods came.
func (pl *placer) tile(placement profile.Placement, _ *corev1.Pod, d demand) (hosts []int, err error) {
	pool := pl.room.cluster.named(placement.Pools)[0]
	if err := pl.count(int64(len(placement.On)) * int64(pool.size/pool.Nodes)); err != nil {
		return nil, err
	}
	for start := 0; start < pool.size; start += pool.Nodes {
		for _, original := range placement.On {
			if node := start + original; node < pool.size {
				d.force(pool.first + node)
				hosts = append(hosts, pool.first+node)
			}
		}
	}
	inLastPart := len(hosts) - len(placement.On)*(pool.size/pool.Nodes)
	return hosts, pl.count(int64(inLastPart))
}

func (pl *placer) anywhere(placement profile.Placement, pod *corev1.Pod, d demand) ([]int, error) {
	var nodes []int
	var written, scaled int64
	for _, pool := range pl.room.cluster.named(placement.Pools) {
		nodes = appendAdmitting(nodes, pool, pod)
		written += int64(pool.Nodes)
		scaled += int64(pool.size)
	}
	if len(nodes) == 0 {
		return nil, errNotAdmitted(placement.Template)
	}
	count := int64(placement.Pods) * scaled / written
	if err := pl.count(count); err != nil {
		return nil, err
	}
	return pl.scatter(nodes, int(count), d)
}

func (pl *placer) scatter(nodes []int, count int, d demand) ([]int, error) {
	hosts := make([]int, 0, count)
	for len(hosts) < count {
		node, lacking := d.takeAnywhere(&nodes, pl.random)
		if lacking != "" {
			return nil, fmt.Errorf("only %d of %d pods fit before the nodes run out of %s: place fewer or smaller pods, or list the largest first", len(hosts), count, lacking)
		}
		hosts = append(hosts, node)
	}
	return hosts, nil
}

// takeAnywhere draws a node at random, since evenly filled ones would all score alike.
// It drops those that it finds full, and names what the last one lacked if none is left.
func (d demand) takeAnywhere(nodes *[]int, random *rand.Rand) (node int, lacking corev1.ResourceName) {
	for lacking = "nodes"; len(*nodes) > 0; {
		left := *nodes
		i := random.IntN(len(left))
		if lacking = d.take(left[i]); lacking == "" {
			return left[i], ""
		}
		left[i], *nodes = left[len(left)-1], left[:len(left)-1]
	}
	return 0, lacking
}
