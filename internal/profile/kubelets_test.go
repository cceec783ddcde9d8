package profile

import (
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestKubeletsAreOffUnlessAskedFor(t *testing.T) {
	defaults := apiext.KubeletSettings{Seed: 1, PullRate: apiext.DefaultPullRate, ImageSize: apiext.DefaultImageSize}
	for _, c := range []struct {
		line string
		flag *bool
		want apiext.KubeletSettings
	}{
		{"seed: 1", nil, apiext.KubeletSettings{}},
		{"kubelets: {}", new(false), apiext.KubeletSettings{}},
		{"kubelets: {}", nil, defaults},
		{"seed: 1", new(true), defaults},
		{"kubelets: {pullRate: 2Mi, imageSize: 1Gi, startTime: 3s}", new(true), apiext.KubeletSettings{Seed: 1, PullRate: 2 << 20, ImageSize: 1 << 30, StartTime: 3 * time.Second}},
	} {
		saved := resolved(t, mustLoad(t, with(c.line), Overrides{Kubelets: c.flag}))
		if on, got := mustLoad(t, saved, Overrides{}).KubeletsOf(sweep.Point{}); got != c.want || on != (c.want != apiext.KubeletSettings{}) {
			t.Errorf("%s gives %v and %+v, once saved as\n%s", c.line, on, got, saved)
		}
	}
	if _, err := Load("startup", Overrides{Kubelets: new(false)}); err == nil || !strings.Contains(err.Error(), "leave out --kubelets=false") {
		t.Errorf("lifetimes with kubelets turned off give %v", err)
	}
}

func TestKubeletsDrawAnewOnlyInEachRepeat(t *testing.T) {
	p := mustLoad(t, with("kubelets: {}", "repeats: 3", "sweep: {nodes: [10, 20]}"), Overrides{})
	seeds := map[uint64]bool{}
	for _, cell := range p.Cells() {
		_, settings := p.KubeletsOf(cell)
		seeds[settings.Seed] = true
	}
	if len(seeds) != 3 {
		t.Errorf("3 repeats of 2 settings have the seeds %v", seeds)
	}
}

func TestAWorkloadsLifeReplacesItsTemplates(t *testing.T) {
	p := mustLoad(t, with("kubelets: {}", annotated("podstorm.io/lifetime: 1h, podstorm.io/fail-share: 1"),
		"workloads: [{template: web, name: own, lifetime: exp(2s), failShare: 0}, {template: web}]"), Overrides{})
	p = mustLoad(t, resolved(t, p), Overrides{})
	for i, want := range []string{"exp(2s) 0", "1h 1"} {
		annotations := p.PodOf(p.Workloads[i]).Annotations
		if got := annotations[apiext.LifetimeAnnotation] + " " + annotations[apiext.FailShareAnnotation]; got != want {
			t.Errorf("workload %d has %q, want %q", i, got, want)
		}
	}
}
