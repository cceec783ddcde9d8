package profile

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const defaultMaxPods = 110

var (
	defaultZones     = []string{"zone-a", "zone-b", "zone-c"}
	defaultResources = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("4"), corev1.ResourceMemory: resource.MustParse("32Gi")}

	// derivedLabels maps the labels that a pool may not set to the key that does.
	derivedLabels = map[string]string{corev1.LabelHostname: "name", poolLabel: "name", corev1.LabelTopologyZone: "zones"}
)

func (l *loader) pools() {
	list := l.root.At("cluster.pools")
	if !someEntries(list, len(l.Cluster.Pools), "{name: general, nodes: 1000}") {
		return
	}
	names := map[string]bool{}
	for i := range l.Cluster.Pools {
		at, pool := list.Index(i), &l.Cluster.Pools[i]
		orDefault(at.Key("name"), &pool.Name, fmt.Sprintf("pool%d", i+1))
		checkName(at.Key("name"), pool.Name)
		checkUnique(at.Key("name"), pool.Name, names, "give each pool its own name")
		if !at.Key("nodes").Exists() {
			at.Key("nodes").Problemf("is missing: say how many nodes the pool has")
		} else {
			within(at.Key("nodes"), pool.Nodes, 1, maxNodes)
		}
		orDefault(at.Key("maxPods"), &pool.MaxPods, defaultMaxPods)
		within(at.Key("maxPods"), pool.MaxPods, 1, maxPodsPerNode)
		poolResources(at.Key("resources"), pool)
		poolZones(at.Key("zones"), pool)
		poolLabelsAndTaints(at, pool)
		poolImagesAndLimits(at, pool)
	}
}

func poolResources(list yamldoc.Value, pool *Pool) {
	checkAmounts(list, pool.Resources)
	standard := []string{"cpu", "memory", "ephemeral-storage"}
	for name, amount := range pool.Resources {
		at, name := list.Key(string(name)), string(name)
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
	if !someEntries(list, len(pool.Zones), "zone-a") {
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

func poolLabelsAndTaints(at yamldoc.Value, pool *Pool) {
	if !fewEntries(at.Key("labels"), len(pool.Labels)) || !fewEntries(at.Key("taints"), len(pool.Taints)) {
		return
	}
	// A label at a time, since the API's errors do not say which one they mean.
	for key, value := range pool.Labels {
		label := at.Key("labels").Key(key)
		if owner, derived := derivedLabels[key]; derived {
			label.Problemf("this label comes from the pool's %s: remove it", owner)
		}
		for _, err := range apivalidation.Node(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node", Labels: map[string]string{key: value}}}) {
			label.Problemf("%s", err.ErrorBody())
		}
	}
	for _, err := range apivalidation.Node(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "node"}, Spec: corev1.NodeSpec{Taints: pool.Taints}}) {
		at.At(strings.TrimPrefix(err.Field, "metadata.")).Problemf("%s", err.ErrorBody())
	}
}

func poolImagesAndLimits(at yamldoc.Value, pool *Pool) {
	if !fewEntries(at.Key("images"), len(pool.Images)) || !fewEntries(at.Key("volumeLimits"), len(pool.VolumeLimits)) {
		return
	}
	for image, size := range pool.Images {
		switch at := at.Key("images").Key(image); {
		case size.Cmp(maxAmount) > 0 || size.Value() < 1<<20:
			at.Problemf("%s is out of range: give the image's size, from 1Mi to %s", at.Text(), &maxAmount)
		case !strings.Contains(image[strings.LastIndexByte(image, '/')+1:], ":"):
			at.Problemf("a node lists its images with their tags: write %s:latest", image)
		}
	}
	for driver, limit := range pool.VolumeLimits {
		at := at.Key("volumeLimits").Key(driver)
		if within(at, int(limit), 0, maxPodsPerNode) && (len(driver) > maxNameLength || len(content.IsDNS1123Subdomain(driver)) > 0) {
			at.Problemf("%q cannot name a CSI driver: use its DNS name, such as ebs.csi.aws.com", driver)
		}
	}
}

func (l *loader) placements() {
	list := l.root.At("cluster.placed")
	if !fewEntries(list, len(l.Cluster.Placed)) {
		return
	}
	var pools []string
	for _, pool := range l.Cluster.Pools {
		pools = append(pools, pool.Name)
	}
	templates := l.templateNames()
	for i := range l.Cluster.Placed {
		at, placement := list.Index(i), &l.Cluster.Placed[i]
		placement.Position = at.Position()
		oneOf(at.Key("template"), "template", placement.Template, templates)
		for j, pool := range placement.Pools {
			oneOf(at.Key("pools").Index(j), "pool", pool, pools)
		}
		switch pods, perNode := at.Key("pods"), at.Key("perNode"); {
		case pods.Exists() == perNode.Exists():
			at.Problemf("give either pods (a total) or perNode")
		case pods.Exists():
			within(pods, placement.Pods, 1, MaxPlaced)
		default:
			within(perNode, placement.PerNode, 1, maxPodsPerNode)
		}
	}
}
