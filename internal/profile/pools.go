package profile

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const (
	defaultMaxPods = 110
	// minImageSize admits pause, but not a size whose unit was forgotten.
	minImageSize = 10 << 10
)

var (
	defaultZones     = []string{"zone-a", "zone-b", "zone-c"}
	defaultResources = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4"), corev1.ResourceMemory: resource.MustParse("32Gi")}
)

func (l *loader) pools() {
	list := l.root.At("cluster.pools")
	if !someEntries(list, len(l.Cluster.Pools), "{name: general, nodes: 1000}") {
		return
	}
	names, joined, empty := map[string]bool{}, l.joinedPools(), 0
	for i := range l.Cluster.Pools {
		at, pool := list.Index(i), &l.Cluster.Pools[i]
		orDefault(at.Key("name"), &pool.Name, fmt.Sprintf("pool%d", i+1))
		checkName(at.Key("name"), pool.Name)
		checkUnique(at.Key("name"), pool.Name, names, "give each pool its own name")
		switch nodes := at.Key("nodes"); {
		case !nodes.Exists():
			nodes.Problemf("is missing: say how many nodes the pool has")
		case pool.Nodes != 0:
			within(nodes, pool.Nodes, 1, maxNodes)
		case pool.Autoscale == nil && !joined[pool.Name]:
			nodes.Problemf("a pool of 0 nodes must be able to grow: give it nodes, autoscale or a join step")
		case nodes.Readable():
			empty++
		}
		orDefault(at.Key("maxPods"), &pool.MaxPods, defaultMaxPods)
		within(at.Key("maxPods"), pool.MaxPods, 0, maxPodsPerNode)
		poolResources(at.Key("resources"), pool)
		poolZones(at.Key("zones"), pool)
		poolLabels(at, pool)
		poolTaints(at, pool)
		poolImages(at, pool)
		poolVolumeLimits(at.Key("volumeLimits"), pool)
		pool.tiled = len(pool.Names)+len(pool.NodeLabels)+len(pool.ImagesOn) > 0
	}
	if empty > 0 && empty == len(l.Cluster.Pools) {
		list.Problemf("every pool has 0 nodes, which leaves the cluster no size to scale: give one of them a node")
	}
	l.nodeNames(list)
}

// joinedPools reads the steps as written, since they are checked only after the pools.
func (l *loader) joinedPools() map[string]bool {
	joined := map[string]bool{}
	for _, key := range []string{"prepare", "steps"} {
		for step := range l.root.Key(key).Items() {
			if step.Key("do").Text() == string(Join) {
				joined[step.Key("pool").Text()] = true
			}
		}
	}
	return joined
}

func poolResources(list yamldoc.Value, pool *Pool) {
	checkAmounts(list, pool.Resources)
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	for name, amount := range pool.Resources {
		at, name := list.Key(string(name)), forNode(string(name), maxNodes)
		switch {
		case name == string(corev1.ResourcePods):
			at.Problemf("set maxPods on the pool instead")
		case !slices.Contains(standard, name) && !strings.HasPrefix(name, corev1.ResourceHugePagesPrefix) && len(content.IsPrefixedLabelKey(name)) > 0:
			at.Problemf("unknown resource (an extended one needs a domain, as in nvidia.com/gpu): %s", yamldoc.Suggest(name, standard))
		case amount.Sign() < 0:
			at.Problemf("%s is negative: give 0 or more", at.Text())
		case strings.Contains(name, "/") && amount.Cmp(maxAmount) <= 0 && amount.MilliValue()%1000 != 0:
			at.Problemf("%s is a fraction: an extended resource comes in whole units", at.Text())
		}
	}
	given := pool.Resources
	pool.Resources = maps.Clone(defaultResources)
	maps.Copy(pool.Resources, given)
}

func poolZones(list yamldoc.Value, pool *Pool) {
	orDefault(list, &pool.Zones, slices.Clone(defaultZones))
	if !fewEntries(list, len(pool.Zones)) {
		return
	}
	seen := map[string]bool{}
	for i, zone := range pool.Zones {
		if zone == "" || len(content.IsLabelValue(zone)) > 0 {
			list.Index(i).Problemf("%q cannot name a zone: use 1 to 63 letters, digits and inner '-', '_' or '.'", zone)
		}
		checkUnique(list.Index(i), zone, seen, "list each zone once")
	}
}

func poolTaints(at yamldoc.Value, pool *Pool) {
	if !fewEntries(at.Key("taints"), len(pool.Taints)) {
		return
	}
	for _, err := range apivalidation.Node(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node"}, Spec: corev1.NodeSpec{Taints: pool.Taints}}) {
		at.At(strings.TrimPrefix(err.Field, "metadata.")).Problemf("%s", err.ErrorBody())
	}
}

// poolImages also deals the images out, so that making a node takes no search of them all.
func poolImages(at yamldoc.Value, pool *Pool) {
	if !fewEntries(at.Key("images"), len(pool.Images)) {
		return
	}
	pool.ownImages = map[int][]corev1.ContainerImage{}
	for _, name := range slices.Sorted(maps.Keys(pool.Images)) {
		size := pool.Images[name]
		switch at := at.Key("images").Key(name); {
		case size.Cmp(maxAmount) > 0 || size.Value() < minImageSize:
			at.Problemf("%s is out of range: give the image's size, from 10Ki to %s", at.Text(), &maxAmount)
		case !strings.Contains(name[strings.LastIndexByte(name, '/')+1:], ":"):
			at.Problemf("a node lists its images with their tags: write %s:latest", name)
		}
		image := corev1.ContainerImage{Names: []string{name}, SizeBytes: size.Value()}
		nodes, some := pool.ImagesOn[name]
		if !some {
			pool.commonImages = append(pool.commonImages, image)
		}
		for _, node := range slices.Compact(slices.Sorted(slices.Values(nodes))) {
			pool.ownImages[node] = append(pool.ownImages[node], image)
		}
	}
	for name, nodes := range pool.ImagesOn {
		list := at.Key("imagesOn").Key(name)
		if !at.Key("images").Key(name).Exists() {
			list.Problemf("the pool has no such image: add it to images, with its size")
		}
		checkNodeNumbers(list, nodes, pool)
	}
}

func poolVolumeLimits(list yamldoc.Value, pool *Pool) {
	if !fewEntries(list, len(pool.VolumeLimits)) {
		return
	}
	for driver, limit := range pool.VolumeLimits {
		at := list.Key(driver)
		if within(at, int(limit), 0, math.MaxInt32) && (len(driver) > maxNameLength || len(content.IsDNS1123Subdomain(driver)) > 0) {
			at.Problemf("%q cannot name a CSI driver: use its DNS name, such as ebs.csi.aws.com", driver)
		}
	}
}

// checkNodeNumbers reports only the first that is out of range, since the rest are likely the same slip.
func checkNodeNumbers(list yamldoc.Value, numbers []int, pool *Pool) {
	switch i := slices.IndexFunc(numbers, func(n int) bool { return n < 0 || n >= pool.Nodes }); {
	case len(numbers) == 0:
		list.Problemf("needs at least one node's number, such as [0]")
	case i >= 0:
		list.Index(i).Problemf("pool %s has no node %d: it has %d, numbered from 0", pool.Name, numbers[i], pool.Nodes)
	}
}
