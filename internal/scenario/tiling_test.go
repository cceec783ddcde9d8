package scenario

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/sweep"
)

func podsByNode(pods []*corev1.Pod) string {
	return countBy(pods, func(pod *corev1.Pod) string { return pod.Spec.NodeName })
}

func TestEachNodeHasTheZoneAndPodsOfItsOriginal(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		written, size := rapid.IntRange(1, 7).Draw(r, "written"), rapid.IntRange(1, 30).Draw(r, "size")
		on := rapid.SliceOfN(rapid.IntRange(0, written-1), 1, 20).Draw(r, "on")
		list, _ := json.Marshal(on)
		// No node admits these pods, and few have room for them.
		p := load(t, fmt.Sprintf("cluster: {pools: [{nodes: %d, cordoned: true, resources: {cpu: 1}}], placed: [{template: large, on: %s}]}", written, list),
			"workloads: [{template: small}]", "load: {pods: 1}")
		s := build(t, p, sweep.Point{Nodes: size})
		var want []string
		for i, node := range s.Nodes {
			if zone := node.Labels[corev1.LabelTopologyZone]; zone != p.Cluster.Pools[0].Zones[i%written%3] {
				r.Fatalf("node %d is in %s", i, zone)
			}
			for _, original := range on {
				if original == i%written {
					want = append(want, node.Name)
				}
			}
		}
		if got, want := podsByNode(s.Placed), countBy(want, func(name string) string { return name }); got != want || len(s.Nodes) != size {
			r.Fatalf("%d nodes have %s, want %s", len(s.Nodes), got, want)
		}
	})
}

func TestCopiesAreAsOldAsTheirOriginals(t *testing.T) {
	const pools = "cluster: {pools: [{name: z, nodes: 2}, {name: a, nodes: 2}], placed: [%s]}"
	for placed, want := range map[string]string{
		"{template: small, pools: [a], on: [1, 0, 1], started: [7, 0, 5]}": "a-00001@07 a-00000@ a-00001@05 a-00002@",
		"{template: small, pools: [a], perNode: 1, started: [3, 4]}":       "a-00000@03 a-00001@04 a-00002@03",
	} {
		var got []string
		for _, pod := range build(t, load(t, fmt.Sprintf(pools, placed), "workloads: [{template: small}]", "load: {pods: 1}"), sweep.Point{Nodes: 6}).Placed {
			second := ""
			if at := apiext.StartedAt(pod); at != nil {
				second = at.Format("05")
			}
			got = append(got, pod.Spec.NodeName+"@"+second)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %s", placed, got, want)
		}
	}
}

func TestPlacementsOfAllKindsTogether(t *testing.T) {
	const growing = "{name: a, nodes: 1}, {name: b, nodes: 0, resources: {cpu: 2}, autoscale: {max: 3}}"
	for _, c := range []struct{ pools, placed, want string }{
		{"{name: a, nodes: 2}", "{template: large, pods: 4}, {template: large, on: [0, 0, 0, 0, 0]}", "a-00000=5 a-00001=4"},
		{"{name: a, nodes: 2}", "{template: large, pods: 5}, {template: large, on: [0, 0, 0, 0, 0]}", "only 4 of 5 pods fit"},
		{"{name: a, nodes: 1, cordoned: true}, {name: b, nodes: 1}", "{template: small, perNode: 1}, {template: small, pods: 9}", "a-00000=1 b-00000=10"},
		{"{name: a, nodes: 3, zones: [], nodeLabels: {topology.kubernetes.io/zone: [x, y, zone-b]}}", "{template: zoned, pods: 3}", "a-00002=3"},
		{"{name: a, nodes: 3, zones: []}", "{template: zoned, pods: 3}", "no node admits"},
		{growing, "{template: large, perNode: 2}", "a-00000=2"},
		{growing, "{template: large, perNode: 2, pools: [b]}, {template: small, pods: 1}", "a-00000=1"},
		{growing, "{template: large, perNode: 3}", "once a pool of 0 nodes grows, a node runs out of cpu after 2 of its 3 pods"},
		{growing, "{template: small, pods: 1, pools: [b]}", "no node admits"},
	} {
		p := load(t, "cluster: {pools: ["+c.pools+"], placed: ["+c.placed+"]}", "workloads: [{template: small}]", "load: {pods: 1}")
		if err := Check(p); err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%+v\ngot %v", c, err)
			}
		} else if got := podsByNode(build(t, p, p.Cells()[0]).Placed); got != c.want {
			t.Errorf("%+v\ngot %s", c, got)
		}
	}
}

func TestTilingPastTheLimitIsRefused(t *testing.T) {
	p := load(t, "cluster: {pools: [{nodes: 1}], placed: [{template: small, on: ["+strings.Repeat("0, ", 11)+"]}]}",
		"workloads: [{template: small}]", "load: {pods: 1}", "sweep: {nodes: 100000}")
	if err := Check(p); !strings.Contains(fmt.Sprint(err), "at 100000 nodes, more than 1000000 pods") {
		t.Errorf("got %v", err)
	}
}

func TestANewNodeComesWithItsDaemons(t *testing.T) {
	p := load(t, `cluster:
  pools: [{name: a, nodes: 2}, {name: b, nodes: 0, autoscale: {max: 9}, volumeLimits: {csi.example: 3}}, {name: c, nodes: 1}]
  placed: [{template: agent, perNode: 2}, {template: zoned, perNode: 1}, {template: small, perNode: 1, pools: [a]}, {template: small, pods: 5}]`,
		"workloads: [{template: small}]", "load: {pods: 1}")
	if sizes := PoolSizes(p, 30); !slices.Equal(sizes, []int{20, 0, 10}) {
		t.Errorf("the pools have %v nodes", sizes)
	}
	for i, want := range []string{"agent-b-0-placed0@b-00000=1 agent-b-0-placed1@b-00000=1", "agent-b-1-placed0@b-00001=1 agent-b-1-placed1@b-00001=1 zoned-b-1-placed2@b-00001=1"} {
		n := NewNode(p, &p.Cluster.Pools[1], i)
		if got := countBy(n.Pods, func(pod *corev1.Pod) string { return pod.Name + "@" + pod.Spec.NodeName }); got != want || n.CSINode.Name != n.Node.Name {
			t.Errorf("node %d has %s and %v, want %s", i, got, n.CSINode, want)
		}
	}
	if n := NewNode(p, &p.Cluster.Pools[0], 2); n.CSINode != nil || len(n.Pods) != 3 {
		t.Errorf("got %+v", n)
	}
}

func TestNumberedNodesAndPlacedPods(t *testing.T) {
	const text = `
cluster: {pools: [{name: a, nodes: 3, labels: {slot: "s{index}"}, resources: {"x.io/r{index}": 2}}], placed: [%s]}
workloads: [{template: labelled}]
load: {pods: 1}
templates:
  labelled: {kind: Pod, metadata: {labels: {n: "{index}"}}, spec: {nodeSelector: {slot: s1}, containers: [{name: c, image: i}]}}
  third: {kind: Pod, spec: {containers: [{name: c, image: i, resources: {limits: {x.io/r2: 1}}}]}}
  own: {kind: Pod, spec: {containers: [{name: c, image: i, resources: {limits: {"x.io/r{index}": 1}}}]}}
`
	s := build(t, loadWhole(t, fmt.Sprintf(text, "{template: labelled, pods: 2}, {template: third, pods: 2}")), sweep.Point{Nodes: 3})
	if got := countBy(s.Placed, func(pod *corev1.Pod) string { return pod.Labels["n"] + "@" + pod.Spec.NodeName }); got != "0@a-00001=1 1@a-00001=1 @a-00002=2" {
		t.Errorf("got %s", got)
	}
	if err := Check(loadWhole(t, fmt.Sprintf(text, "{template: own, pods: 1}"))); !strings.Contains(fmt.Sprint(err), "createPods step") {
		t.Errorf("got %v", err)
	}
}

func TestADeclaredCSINodeReplacesThePools(t *testing.T) {
	p := load(t, "cluster: {pools: [{nodes: 2, names: [x, y], volumeLimits: {csi.example: 3}}]}",
		"objects: [{kind: CSINode, metadata: {name: y}, spec: {drivers: []}}]", "workloads: [{template: small}]", "load: {pods: 1}")
	var names []string
	for _, object := range build(t, p, sweep.Point{Nodes: 3}).Objects {
		names = append(names, object.GetName())
	}
	if !slices.Equal(names, []string{"y", "x", "pool1-00002"}) {
		t.Errorf("the objects are %q", names)
	}
}
