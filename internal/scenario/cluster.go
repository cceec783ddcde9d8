package scenario

import (
	"cmp"
	"slices"
	"sort"
	"sync"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

// cluster is a profile's pools at the size of one cell. Nodes are numbered through the pools in order.
type cluster struct {
	pools []scaledPool
	size  int
	// byName indexes pools.
	byName map[string]int
}

type scaledPool struct {
	*profile.Pool
	first, size int
	// sample stands for all nodes, in what they share. Both are made on first use, since many checks need neither.
	sample func() *corev1.Node
	nodes  func() []*corev1.Node
}

// PoolSizes returns how many nodes each of p's pools has when a cell of that size starts.
func PoolSizes(p *profile.Profile, nodes int) []int { return poolSizes(p.Cluster.Pools, nodes) }

func poolSizes(pools []profile.Pool, nodes int) []int {
	weights := make([]int, len(pools))
	for i := range pools {
		weights[i] = pools[i].Nodes
	}
	return apportion(nodes, weights)
}

func newCluster(pools []profile.Pool, size int) *cluster {
	return clusterOf(pools, poolSizes(pools, size))
}

func clusterOf(pools []profile.Pool, sizes []int) *cluster {
	c := &cluster{byName: map[string]int{}}
	for i, size := range sizes {
		pool := &pools[i]
		c.pools = append(c.pools, scaledPool{
			Pool: pool, first: c.size, size: size,
			sample: sync.OnceValue(func() *corev1.Node { return pool.Node(0) }),
			nodes: sync.OnceValue(func() []*corev1.Node {
				nodes := make([]*corev1.Node, size)
				for i := range nodes {
					nodes[i] = pool.Node(i)
				}
				return nodes
			}),
		})
		c.byName[pool.Name] = i
		c.size += size
	}
	return c
}

// named returns these pools, or all for no names, each once and in the cluster's order.
func (c *cluster) named(names []string) (pools []scaledPool) {
	if len(names) == 0 {
		return c.pools
	}
	indexes := make([]int, len(names))
	for i, name := range names {
		indexes[i] = c.byName[name]
	}
	slices.Sort(indexes)
	for _, i := range slices.Compact(indexes) {
		pools = append(pools, c.pools[i])
	}
	return pools
}

func (c *cluster) nodes() []*corev1.Node {
	nodes := make([]*corev1.Node, 0, c.size)
	for _, pool := range c.pools {
		nodes = append(nodes, pool.nodes()...)
	}
	return nodes
}

func (c *cluster) zoneOf(node int) string {
	pool := c.pools[sort.Search(len(c.pools), func(i int) bool { return node < c.pools[i].first+c.pools[i].size })]
	return pool.Zone(node - pool.first)
}

// csiNodes leaves out those that are among the profile's own objects.
func (c *cluster) csiNodes(own []apikinds.Object) (nodes []apikinds.Object) {
	declared := map[string]bool{}
	for _, object := range own {
		if node, is := object.(*storagev1.CSINode); is {
			declared[node.Name] = true
		}
	}
	for _, pool := range c.pools {
		for i := 0; i < pool.size && len(pool.VolumeLimits) > 0; i++ {
			if node := pool.CSINode(i); !declared[node.Name] {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

// apportion splits total in proportion to weights, by largest remainder. Every weight
// above 0 gets at least 1, so that no workload loses the only pool that it fits.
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
		if shares[i] == 0 && weights[i] > 0 {
			shares[slices.Index(shares, slices.Max(shares))]--
			shares[i]++
		}
	}
	return shares
}
