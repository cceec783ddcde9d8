package scenario_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

func TestACensusCountsWhatIsBuilt(t *testing.T) {
	for _, name := range []string{"basic", "mixed", "churn"} {
		p, err := profile.Load(name, profile.Overrides{Nodes: []int{100, 300}})
		if err != nil {
			t.Fatal(err)
		}
		counter := scenario.NewCounter(p)
		// The second time is from its memory.
		for _, point := range append(p.Cells(), p.Cells()...) {
			built, err := scenario.Build(p, point)
			if err != nil {
				t.Fatal(err)
			}
			got, err := counter.Count(point)
			if err != nil {
				t.Fatal(err)
			}
			var bytes float64
			for slot := range built.Storm.Len() {
				bytes += float64(built.Storm.Pod(slot).Size())
			}
			storm := scenario.Amount{Count: got.Lasting.Count + got.Passing.Count, Bytes: got.Lasting.Bytes + got.Passing.Bytes}
			// Names, and the labels and owners of variants, are left out.
			if int(got.Nodes.Count) != len(built.Nodes) || int(got.Placed.Count) != len(built.Placed) ||
				int(storm.Count+0.5) != built.Storm.Len() || storm.Bytes > bytes || storm.Bytes < bytes/2 {
				t.Errorf("%s: %+v for %d nodes, %d placed pods and a storm of %d in %v bytes", name, got, len(built.Nodes), len(built.Placed), built.Storm.Len(), bytes)
			}
		}
	}
}

func TestACensusKnowsWhichPodsAreThereTogether(t *testing.T) {
	const common = `
cluster: {pools: [{name: node, nodes: 100}]}
templates: {a: {kind: Pod, spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 100m}}}]}}}
`
	for text, want := range map[string][3]float64{
		"workloads: [{name: x, template: a, pods: 40}, {name: w, template: a, pods: 10, expect: wait}], load: {order: listed}": {50, 0, 10},
		"workloads: [{template: a, expect: wait}], load: {pods: 50}":                                                           {50, 0, 50},
		"workloads: [{template: a}], load: {pods: 50, warmup: 7, churn: true}, sweep: {rate: 10, fullness: 5}":                 {7, 50, 0},
		"workloads: [{template: a, lifetime: 2s}], load: {pods: 50}, sweep: {rate: 10}, kubelets: {}":                          {20, 30, 0},
		"workloads: [{template: a, lifetime: 20h}], load: {pods: 50}, sweep: {rate: 10}, kubelets: {}":                         {50, 0, 0},
		`workloads: [{template: a}], load: {pods: 50}, sweep: {rate: 10, nodes: 300}, kubelets: {},
		 deployments: [{template: a, replicas: 2}], steps: [{at: 1s, do: scale, deployment: a, replicas: 9}]`: {50 + 27, 0, 0},
	} {
		file := filepath.Join(t.TempDir(), "p.yaml")
		if err := os.WriteFile(file, []byte("{"+strings.ReplaceAll(strings.TrimSpace(common), "\n", ", ")+", "+strings.Join(strings.Fields(text), " ")+"}"), 0o600); err != nil {
			t.Fatal(err)
		}
		p, err := profile.Load(file, profile.Overrides{})
		if err != nil {
			t.Fatal(err)
		}
		c, err := scenario.NewCounter(p).Count(p.Cells()[0])
		if got := [3]float64{math.Round(c.Lasting.Count), math.Round(c.Passing.Count), c.Waiting.Count}; err != nil || got != want {
			t.Errorf("%s: %v lasting, passing and waiting, want %v; %v", text, got, want, err)
		}
	}
}
