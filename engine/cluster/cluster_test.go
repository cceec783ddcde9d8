package cluster_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// zoneCounter keeps the pods of each zone counted, as a topology plugin would.
type zoneCounter struct {
	*cluster.Cluster
	pods map[string]int
}

func (z zoneCounter) add(node cluster.NodeID, pods int) {
	if object := z.Node(node); object != nil {
		z.pods[object.Labels[corev1.LabelTopologyZone]] += pods
	}
}

func (z zoneCounter) PodPlaced(pod *cluster.Pod)      { z.add(pod.Node, +1) }
func (z zoneCounter) PodRemoved(pod *cluster.Pod)     { z.add(pod.Node, -1) }
func (z zoneCounter) NodeJoined(node cluster.NodeID)  { z.add(node, +len(z.Pods(node))) }
func (z zoneCounter) NodeLeaving(node cluster.NodeID) { z.add(node, -len(z.Pods(node))) }

// twin holds the same cluster as plain objects.
type twin struct {
	nodes map[string]*corev1.Node
	pods  map[string][]*cluster.Pod // by node name
}

func TestCountersMatchARecount(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		c, w := cluster.New(), twin{map[string]*corev1.Node{}, map[string][]*cluster.Pod{}}
		zones := zoneCounter{c, map[string]int{}}
		c.Observe(zones)
		name := func(t *rapid.T) string { return fixture.OneOf(t, "node", "n0", "n1", "n2", "n3") }
		t.Repeat(map[string]func(*rapid.T){
			"observe afresh": func(*rapid.T) {
				zones = zoneCounter{c, map[string]int{}}
				c.Observe(zones)
			},
			"set node": func(t *rapid.T) {
				node := fixture.DrawNode(t, name(t))
				w.nodes[node.Name] = node
				c.SetNode(node)
			},
			"delete node": func(t *rapid.T) {
				node := name(t)
				delete(w.nodes, node)
				c.DeleteNode(node)
			},
			"place": func(t *rapid.T) {
				node, pod := name(t), c.NewPod(fixture.DrawPod(t, "p"))
				w.pods[node] = append(w.pods[node], pod)
				c.Place(pod, node)
			},
			"remove": func(t *rapid.T) {
				if node := name(t); len(w.pods[node]) > 0 {
					i := rapid.IntRange(0, len(w.pods[node])-1).Draw(t, "pod")
					c.Remove(w.pods[node][i])
					w.pods[node] = slices.Delete(w.pods[node], i, i+1)
				}
			},
			"": func(t *rapid.T) {
				w.checkTotals(t, zones)
				for _, id := range c.Order() {
					w.checkNode(t, c, id)
				}
			},
		})
	})
}

func (w twin) checkTotals(t *rapid.T, zones zoneCounter) {
	var census cluster.Census
	byZone := map[string]int{}
	for name, node := range w.nodes {
		byZone[node.Labels[corev1.LabelTopologyZone]] += len(w.pods[name])
		if node.Spec.Unschedulable {
			census.Cordoned++
		}
		for _, taint := range node.Spec.Taints {
			if taint.Effect == corev1.TaintEffectPreferNoSchedule {
				census.SoftTaints++
			} else {
				census.HardTaints++
			}
		}
	}
	expect(t, "census", zones.Census(), census)
	for _, zone := range []string{"", "a", "b", "c"} {
		expect(t, "pods in zone "+zone, zones.pods[zone], byZone[zone])
	}
	var names []string
	for _, id := range zones.Order() {
		names = append(names, zones.Name(id))
	}
	expect(t, "nodes", slices.Sorted(slices.Values(names)), slices.Sorted(maps.Keys(w.nodes)))
}

func (w twin) checkNode(t *rapid.T, c *cluster.Cluster, id cluster.NodeID) {
	node, pods := w.nodes[c.Name(id)], w.pods[c.Name(id)]
	expect(t, "cordon", c.Cordoned()[id], node.Spec.Unschedulable)
	expect(t, "taints", c.Taints().Sets[c.Taints().Nodes[id]], node.Spec.Taints)
	want := cluster.NoValue
	if tier, labelled := node.Labels["tier"]; labelled {
		want, labelled = c.Label("tier").Lookup(tier)
		expect(t, "tier is interned", labelled, true)
	}
	expect(t, "tier", c.Label("tier").Values[id], want)

	expect(t, "pods", len(c.Pods(id)), len(pods))
	requested, nonZero := map[corev1.ResourceName]int64{}, map[corev1.ResourceName]int64{}
	for _, pod := range pods {
		expect(t, "pod is listed", slices.Contains(c.Pods(id), pod), true)
		// An empty cluster has no cached shape to confuse this pod's with.
		for _, request := range cluster.New().NewPod(pod.Object).Requests {
			requested[request.Resource.Name] += request.Amount
			nonZero[request.Resource.Name] += request.NonZero
		}
	}
	for _, name := range []corev1.ResourceName{"pods", "cpu", "memory", "example.com/gpu"} {
		r, quantity := c.Resource(name), node.Status.Allocatable[name]
		allocatable := quantity.Value()
		if name == corev1.ResourceCPU {
			allocatable = quantity.MilliValue()
		}
		expect(t, string(name), []int64{r.Allocatable[id], r.Requested[id], r.NonZero[id]}, []int64{allocatable, requested[name], nonZero[name]})
	}
}

func expect[T any](t rapid.TB, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s: got %v; want %v", what, got, want)
	}
}

func TestOrderDealsNodesByZone(t *testing.T) {
	const zone, betaZone, region = corev1.LabelTopologyZone, corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyRegion
	c := cluster.New()
	set := func(name, labels string) { c.SetNode(fixture.Node(name, "", labels)) }
	order := func() (names string) {
		for _, id := range c.Order() {
			names += c.Name(id)
		}
		return names
	}
	set("1", zone+"=b")
	set("2", zone+"=b")
	set("3", zone+"=a "+betaZone+"=b")
	set("4", "")
	set("5", zone+"=b "+region+"=far")
	set("6", "")
	expect(t, "by arrival, beta labels first", order(), "145263")
	set("1", zone+"=b other=label")
	expect(t, "after an update within the zone", order(), "145263")
	set("1", "")
	expect(t, "after a move", order(), "245361")
	c.DeleteNode("2")
	c.DeleteNode("3")
	set("2", zone+"=b")
	expect(t, "after a zone emptied and returned", order(), "45261")
}
