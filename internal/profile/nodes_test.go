package profile

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// firstPool goes through the resolved profile, which is what generators and later runs read.
func firstPool(t *testing.T, keys string) *Pool {
	t.Helper()
	text := resolved(t, mustLoad(t, with("cluster: {pools: [{name: a, "+keys+"}]}"), Overrides{}))
	return &mustLoad(t, text, Overrides{}).Cluster.Pools[0]
}

func TestFurtherNodesAreCopiesWithTheirOwnNames(t *testing.T) {
	pool := firstPool(t, `nodes: 2, names: [ip-1.internal, ip-2.internal], zones: [], withoutLabels: [kubernetes.io/os, kubernetes.io/arch],
		nodeLabels: {kubernetes.io/hostname: [ip-1, ip-2], topology.kubernetes.io/zone: [west, east], disk: [ip-1, ip-2.internal]},
		images: {"all:1": 1Mi, "some:1": 300Ki}, imagesOn: {"some:1": [1]}`)
	for i, want := range []string{
		"ip-1.internal disk=ip-1,kubernetes.io/hostname=ip-1,podstorm.io/pool=a,topology.kubernetes.io/zone=west [{[all:1] 1048576}]",
		"ip-2.internal disk=ip-2.internal,kubernetes.io/hostname=ip-2,podstorm.io/pool=a,topology.kubernetes.io/zone=east [{[all:1] 1048576} {[some:1] 307200}]",
		"a-00002 disk=a-00002,kubernetes.io/hostname=a-00002,podstorm.io/pool=a,topology.kubernetes.io/zone=west [{[all:1] 1048576}]",
		"a-00003 disk=a-00003,kubernetes.io/hostname=a-00003,podstorm.io/pool=a,topology.kubernetes.io/zone=east [{[all:1] 1048576} {[some:1] 307200}]",
	} {
		node := pool.Node(i)
		if got := fmt.Sprint(node.Name, " ", labels.Set(node.Labels), " ", node.Status.Images); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if zones := fmt.Sprint(pool.ZoneNames(), " ", pool.Zone(2)); zones != "[east west] west" {
		t.Errorf("the zones are %s", zones)
	}
}

func TestNumberedCordonedNodesWithoutZones(t *testing.T) {
	pool := firstPool(t, `nodes: 1, zones: [], cordoned: true, maxPods: 0, volumeLimits: {csi.example: 2},
		labels: {"k{index}": "v-{index}"}, resources: {"x.io/r-{index}": 2}`)
	node := pool.Node(7)
	_, zoned := node.Labels[corev1.LabelTopologyZone]
	own := node.Status.Allocatable["x.io/r-7"]
	if zoned || !node.Spec.Unschedulable || node.Labels["k7"] != "v-7" || own.Value() != 2 || len(node.Status.Allocatable) != 4 || !node.Status.Allocatable.Pods().IsZero() {
		t.Errorf("got %+v", node)
	}
	if keys := pool.CSINode(7).Spec.Drivers[0].TopologyKeys; keys != nil {
		t.Errorf("a node without a zone has the topology %q", keys)
	}
}

func TestAnEmptyPoolNeedsAWayToGrow(t *testing.T) {
	const pools = "cluster: {pools: [{nodes: 1}, {name: spare, nodes: 0%s}]}"
	mustLoad(t, with(fmt.Sprintf(pools, ", autoscale: {max: 2}")), Overrides{Nodes: []int{1}})
	mustLoad(t, with(fmt.Sprintf(pools, ""), "prepare: [{do: join, pool: spare, count: 1}]"), Overrides{})
	if _, err := loadText(with(fmt.Sprintf(pools, ""), "prepare: [{do: join, pool: pool1, count: 1}]"), Overrides{}); !strings.Contains(fmt.Sprint(err), "must be able to grow") {
		t.Errorf("another pool's join gives %v", err)
	}
}
