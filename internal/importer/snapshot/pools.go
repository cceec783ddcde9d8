package snapshot

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/podstorm/podstorm/internal/manifest/dump"
	"github.com/podstorm/podstorm/internal/profile"
)

const (
	controlPlaneLabel = "node-role.kubernetes.io/control-plane"

	mostPodsPerNode = 1_000_000
	leastImageBytes = 10 << 10
	mostImageBytes  = 1 << 50
)

// node is one with what its pods request, and its volume limits.
type node struct {
	*corev1.Node
	requested corev1.ResourceList
	limits    map[string]int32
}

// pool has its nodes in the order of their numbers.
type pool struct {
	profile.Pool
	nodes []*node
}

var generatedName = regexp.MustCompile(`^(.+)-(\d{5,6})$`)

func (c *cluster) pools() (pools []*pool) {
	// A node named a-00007 rules out a smaller pool named a, which would make that name as it grows.
	leastNodes, imageBytes := map[string]int{}, map[string]int64{}
	for _, n := range c.nodes {
		if parts := generatedName.FindStringSubmatch(n.Name); parts != nil {
			number, _ := strconv.Atoi(parts[2]) // They are digits.
			leastNodes[parts[1]] = max(leastNodes[parts[1]], number+1)
		}
		for _, image := range n.Status.Images {
			for _, name := range image.Names { // The scheduler, too, goes by the first node that lists it.
				imageBytes[name] = cmp.Or(imageBytes[name], min(max(image.SizeBytes, leastImageBytes), mostImageBytes))
			}
		}
	}
	names, groups := namer{}, groupBy(c.loadedNodes(), (*node).kind)
	// The parts of a cloud's pool stand together, and the largest has its name.
	slices.SortStableFunc(groups, func(a, b []*node) int {
		return cmp.Or(cmp.Compare(a[0].poolName(), b[0].poolName()), cmp.Compare(len(b), len(a)))
	})
	for _, nodes := range groups {
		p := newPool(sample(nodes), imageBytes)
		for p.Name == "" || leastNodes[p.Name] > len(nodes) {
			p.Name = names.next(nodes[0].poolName(), "pool")
		}
		pools = append(pools, p)
	}
	return pools
}

func (c *cluster) loadedNodes() (nodes []*node) {
	byName := map[string]*node{}
	for _, n := range c.nodes {
		byName[n.Name] = &node{Node: n, requested: corev1.ResourceList{}}
		nodes = append(nodes, byName[n.Name])
	}
	for _, p := range c.pods {
		requests, requested := resourcehelper.PodRequests(p.Pod, resourcehelper.PodResourcesOptions{}), byName[p.node].requested
		requests[corev1.ResourcePods] = *resource.NewQuantity(1, resource.DecimalSI)
		for name, amount := range requests {
			amount.Add(requested[name])
			requested[name] = amount
		}
	}
	for _, csi := range only[*storagev1.CSINode](c.objects) {
		for _, driver := range csi.Spec.Drivers {
			if n := byName[csi.Name]; n != nil && driver.Allocatable != nil && driver.Allocatable.Count != nil {
				if n.limits == nil {
					n.limits = map[string]int32{}
				}
				n.limits[driver.Name] = *driver.Allocatable.Count
			}
		}
	}
	return nodes
}

// kind is the same for nodes that one pool can describe. The values of most labels may differ within it.
func (n *node) kind() string {
	common := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{}}, Spec: n.Spec, Status: corev1.NodeStatus{Allocatable: n.Status.Allocatable}}
	for key, value := range n.Labels {
		if key != corev1.LabelOSStable && key != corev1.LabelArchStable && key != corev1.LabelInstanceTypeStable {
			value = ""
		}
		common.Labels[key] = value
	}
	return fmt.Sprintf("%q %v %s", dump.PoolOf(n.Node), n.limits, identityOf(common))
}

func (n *node) poolName() string {
	if _, controls := n.Labels[controlPlaneLabel]; controls {
		return cmp.Or(dump.PoolOf(n.Node), "control-plane")
	}
	return cmp.Or(dump.PoolOf(n.Node), n.Labels[corev1.LabelInstanceTypeStable])
}

func (n *node) isOvercommitted() bool {
	for name, amount := range n.requested {
		if amount.Cmp(n.Status.Allocatable[name]) > 0 {
			return true
		}
	}
	return false
}

// sample orders like nodes so that the first few, which are all that a smaller cell has, match the rest in zones and fullness.
func sample(nodes []*node) []*node {
	zones := groupBy(nodes, func(n *node) string { return n.Labels[corev1.LabelTopologyZone] })
	sizes := make([]int, len(zones))
	for i, zone := range zones {
		slices.SortStableFunc(zone, func(a, b *node) int {
			return cmp.Or(a.requested.Cpu().Cmp(*b.requested.Cpu()), a.requested.Memory().Cmp(*b.requested.Memory()), a.requested.Pods().Cmp(*b.requested.Pods()))
		})
		zones[i], sizes[i] = scatter(zone), len(zone)
	}
	ordered := make([]*node, len(nodes))
	for i, zone := range interleave(sizes, len(nodes), func(int) float64 { return 0.5 }) {
		ordered[i], zones[zone] = zones[zone][0], zones[zone][1:]
	}
	return ordered
}

func newPool(nodes []*node, imageBytes map[string]int64) *pool {
	first := nodes[0]
	p := &pool{nodes: nodes, Pool: profile.Pool{
		Nodes: len(nodes), MaxPods: int(min(first.Status.Allocatable.Pods().Value(), mostPodsPerNode)),
		Resources: corev1.ResourceList{corev1.ResourceCPU: {}, corev1.ResourceMemory: {}}, // Or they would take the defaults.
		Cordoned:  first.Spec.Unschedulable, Taints: first.Spec.Taints, VolumeLimits: first.limits,
	}}
	maps.Copy(p.Resources, first.Status.Allocatable)
	delete(p.Resources, corev1.ResourcePods)
	for _, n := range nodes {
		p.Names = append(p.Names, n.Name)
	}
	p.describeLabels()
	p.describeImages(imageBytes)
	return p
}
