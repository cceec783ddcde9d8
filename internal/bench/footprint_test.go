package bench

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/footprint"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

// BenchmarkFootprint holds the estimates by which a run is refused to what cells really take.
func BenchmarkFootprint(b *testing.B) {
	large := load(b, "basic", profile.Overrides{Pods: new(30_000)})
	for i := range 150 {
		container := &large.Templates["basic"].Spec.Containers[0]
		container.Env = append(container.Env, corev1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: fmt.Sprintf("%050d", i)})
	}
	cases := []struct {
		name    string
		profile *profile.Profile
	}{
		{"200,000 pods", load(b, "basic", profile.Overrides{Nodes: []int{20_000}, Pods: new(200_000)})},
		{"pods of 10 KiB", large},
		{"kubelets and events", load(b, "basic", profile.Overrides{Pods: new(80_000), Kubelets: new(true), Events: new(true)})},
		{"mixed", load(b, "mixed", profile.Overrides{Nodes: []int{15_000}, Pods: new(60_000)})},
	}
	near := target{0.67, 1.5}
	for b.Loop() {
		var t table
		for _, c := range cases {
			cell, samples := measureSampled(b, c.profile)
			census, err := scenario.NewCounter(c.profile).Count(cell.Point)
			must(b, err)
			estimate := footprint.Of(c.profile, cell.Point, census)
			t.note(c.name+", memory, MiB: estimated / measured",
				float64(estimate.Memory(footprint.Roles{API: true, Etcd: true, Scheduler: true}))/mebibyte, float64(cell.PeakMemoryBytes)/mebibyte, near)
			t.note(c.name+", etcd, MiB: estimated / measured",
				float64(estimate.Etcd())/mebibyte, peak(b, samples, func(s sample) float64 { return s.sum(etcdFileBytes) })/mebibyte, near)
		}
		t.judge(b)
	}
}
