package scenario

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/sweep"
)

func loadTrace(t *testing.T) *profile.Profile {
	path := filepath.Join(t.TempDir(), "t.csv")
	const rows = "arrival,lifetime,workload,cpu,a.io/gpu\n10,3,large,2,\n11,,small,,1\n14,0.5,small,300m,\n"
	if err := os.WriteFile(path, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	return load(t, "cluster: {pools: [{nodes: 1}]}", "kubelets: {}", "workloads: [{template: small}, {template: large}]",
		fmt.Sprintf("load: {warmup: 1, arrival: {shape: trace, file: %q}}", path))
}

func TestTheRateStretchesATracesArrivalsAndLifetimesAlike(t *testing.T) {
	p := loadTrace(t)
	for _, c := range []struct {
		rate sweep.Rate
		pods int
		want string
	}{
		{p.Sweep.Rates[0], 3, "large-1 at 0s for 3s: 2; small-2 at 1s for : 100m; small-3 at 4s for 500ms: 300m"},
		{5, 3, "large-1 at 0s for 300ms: 2; small-2 at 100ms for : 100m; small-3 at 400ms for 50ms: 300m"},
		{sweep.Max, 3, "large-1 at 0s for 3s: 2; small-2 at 0s for : 100m; small-3 at 0s for 500ms: 300m"},
		{5, 2, "large-1 at 0s for 600ms: 2; small-2 at 200ms for : 100m"},
	} {
		p.Load.Pods = c.pods
		s := build(t, p, sweep.Point{Nodes: 1, Rate: c.rate}).Storm
		var got []string
		for slot := s.Warmup(); slot < s.Len(); slot++ {
			pod := s.Pod(slot)
			requests := pod.Spec.Containers[0].Resources.Requests
			got = append(got, fmt.Sprintf("%s at %v for %s: %v", pod.Name, s.At(slot), pod.Annotations[apiext.LifetimeAnnotation], requests.Cpu()))
			if problems := apivalidation.Pod(asStored(pod)); len(problems) > 0 || (requests.Name("a.io/gpu", "").Value() == 1) != (slot == 2) {
				t.Errorf("%s requests %v: %v", pod.Name, requests, problems)
			}
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%d pods at %v: %q", c.pods, c.rate, got)
		}
		if template := p.Templates["small"]; len(template.Spec.Containers[0].Resources.Requests) != 1 || len(template.Annotations) > 0 {
			t.Fatalf("the template has become %+v", template)
		}
	}
}

func TestATraceRefusesChurnAndAChangeOfItsFile(t *testing.T) {
	p := loadTrace(t)
	if _, err := Build(p, sweep.Point{Nodes: 1, Fullness: 50}); err == nil || !strings.Contains(err.Error(), "a trace decides") {
		t.Errorf("with a fullness: %v", err)
	}
	if err := os.WriteFile(p.Load.Arrival.File, []byte("arrival,workload\n0,small\n1,small\n2,small\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Build(p, sweep.Point{Nodes: 1}); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("with other rows: %v", err)
	}
}
