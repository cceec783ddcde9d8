package engine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
)

// noSpot is a plugin that keeps pods off nodes with the label spot.
type noSpot struct{ spot *cluster.Label }

func newNoSpot(c *cluster.Cluster) engine.Plugin { return noSpot{c.Label("spot")} }

var isSpot = engine.Unresolvable("node(s) were spot instances")

func (noSpot) Name() string { return "NoSpot" }

func (p noSpot) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for i, node := range batch.Nodes {
		if p.spot.Values[node] != cluster.NoValue {
			batch.Reject(i, isSpot)
		}
	}
}

type printer struct{}

func (printer) Bind(b *engine.Binding) {
	fmt.Println(b.Pod.Name, "goes to", b.Node)
	b.Done(nil)
}

func (printer) Report(f engine.Failure) { fmt.Println(f.Pod.Name, "waits:", f.Message) }

func (printer) Evict(e *engine.Eviction) { fmt.Println(e.Preemptor.Name, "evicts", e.Victims) }

func Example() {
	scheduler, err := engine.New(engine.Config{
		Profiles: []engine.Profile{{Plugins: append(plugins.Default(), engine.PluginSpec{New: newNoSpot})}},
		Now:      time.Now,
		Random:   rand.New(rand.NewPCG(1, 2)),
		Output:   printer{},
	})
	if err != nil {
		panic(err)
	}

	onePod := corev1.NodeStatus{Allocatable: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}}
	scheduler.SetNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "steady"}, Status: onePod})
	scheduler.SetNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "cheap", Labels: map[string]string{"spot": "true"}}, Status: onePod})
	for _, name := range []string{"web-1", "web-2"} {
		scheduler.SetPod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name, UID: types.UID(name)}})
		scheduler.Step(context.Background())
	}
	scheduler.DeletePod("web-1")
	scheduler.Step(context.Background())

	// Output:
	// web-1 goes to steady
	// web-2 waits: 0/2 nodes are available: 1 Too many pods, 1 node(s) were spot instances. no new claims to deallocate, preemption: 0/2 nodes are available: 1 No preemption victims found for incoming pod, 1 Preemption is not helpful for scheduling.
	// web-2 goes to steady
}
