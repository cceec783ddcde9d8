package scenario

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

// cluster is a profile's pools at the size of one cell. Nodes are numbered through the pools in order.
type cluster struct {
	pools []scaledPool
	size  int
}

type scaledPool struct {
	*profile.Pool
	first, size int
}

func newCluster(pools []profile.Pool, size int) *cluster {
	weights := make([]int, len(pools))
	for i, pool := range pools {
		weights[i] = pool.Nodes
	}
	c := &cluster{}
	for i, share := range apportion(size, weights) {
		c.pools = append(c.pools, scaledPool{Pool: &pools[i], first: c.size, size: share})
		c.size += share
	}
	return c
}

func (c *cluster) nodes() []*corev1.Node {
	nodes := make([]*corev1.Node, 0, c.size)
	for _, pool := range c.pools {
		for i := range pool.size {
			nodes = append(nodes, pool.Node(i))
		}
	}
	return nodes
}

func (c *cluster) zoneOf(node int) string {
	pool := c.pools[slices.IndexFunc(c.pools, func(pool scaledPool) bool { return node < pool.first+pool.size })]
	return pool.Zones[(node-pool.first)%len(pool.Zones)]
}

func (c *cluster) csiNodes() (nodes []apikinds.Object) {
	for _, pool := range c.pools {
		for i := 0; i < pool.size && len(pool.VolumeLimits) > 0; i++ {
			nodes = append(nodes, pool.CSINode(i))
		}
	}
	return nodes
}

// apportion splits total in proportion to weights, by largest remainder. Every
// share is at least 1, so that no workload loses the only pool that it fits.
func apportion(total int, weights []int) []int {
	var sum int64
	for _, weight := range weights {
		sum += int64(weight)
	}
	shares, order, left := make([]int, len(weights)), make([]int, len(weights)), total
	for i, weight := range weights {
		shares[i], order[i] = int(int64(total)*int64(weight)/sum), i
		left -= shares[i]
	}
	remainder := func(i int) int64 { return int64(total) * int64(weights[i]) % sum }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(remainder(b), remainder(a)) })
	for _, i := range order[:left] {
		shares[i]++
	}
	for i := range shares {
		if shares[i] == 0 {
			shares[slices.Index(shares, slices.Max(shares))]--
			shares[i]++
		}
	}
	return shares
}
