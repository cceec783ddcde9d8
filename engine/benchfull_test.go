package engine_test

import (
	"fmt"
	"testing"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// BenchmarkFullCluster times one attempt on nodes that each hold four pods and have no CPU left.
func BenchmarkFullCluster(b *testing.B) {
	for _, c := range []struct {
		name     string
		priority int32
		nominees int
	}{{"no-victims", 0, 0}, {"preemption", 1, 0}, {"preemption-among-1000-nominees", 1, 1000}} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b, 0, "")
			for i := range 4 * benchNodes {
				r.SetPod(fixture.On(fmt.Sprint("node-", i%benchNodes), fixture.Pod(fmt.Sprint("low-", i), "cpu=1")))
			}
			for i := range c.nominees {
				r.SetPod(fixture.Ranked(c.priority, fmt.Sprint("nominee-", i), "cpu=3"))
				r.Step(b.Context())
			}
			pod := fixture.Ranked(c.priority, "p", "cpu=3")
			b.ReportAllocs()
			for b.Loop() {
				r.eviction = nil
				r.SetPod(pod)
				if r.Step(b.Context()); r.failure.Pod != pod || (r.eviction != nil) != (c.priority > 0) {
					b.Fatalf("got %q and the eviction %v", r.failure.Message, r.eviction)
				}
				r.DeletePod(pod.UID)
			}
		})
	}
}
