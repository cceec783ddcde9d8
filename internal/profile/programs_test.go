package profile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestBinariesTakeKubeSchedulersPlaceOnTheAxis(t *testing.T) {
	binaries := []string{"/old/kube-scheduler", "/new/kube-scheduler"}
	programs := map[string]string{"kube-scheduler": binaries[0], "kube-scheduler-2": binaries[1]}
	for _, c := range []struct{ flag, want []string }{
		{nil, []string{"kube-scheduler", "kube-scheduler-2"}},
		{[]string{"schedworker"}, []string{"schedworker", "kube-scheduler", "kube-scheduler-2"}},
		{[]string{"kube-scheduler", "schedworker"}, []string{"kube-scheduler", "kube-scheduler-2", "schedworker"}},
	} {
		p := mustLoad(t, resolved(t, mustLoad(t, with(), Overrides{Schedulers: c.flag, Binaries: binaries})), Overrides{})
		if !slices.Equal(p.Sweep.Schedulers, c.want) || !maps.Equal(p.Programs(), programs) {
			t.Errorf("with %q: axis %q of %v", c.flag, p.Sweep.Schedulers, p.Programs())
		}
	}
}

func TestOnlyTheEngineIsHeldToWhatItHonours(t *testing.T) {
	text := with("scheduler: {configs: {a: {extenders: [{urlPrefix: 'http://127.0.0.1:1'}]}}}")
	for scheduler, wantRefusal := range map[string]bool{"schedworker": true, "kube-scheduler": false} {
		if _, err := loadText(text, Overrides{Schedulers: []string{scheduler}}); (err != nil) != wantRefusal {
			t.Errorf("%s: %v", scheduler, err)
		}
	}
}

func TestACommandMustBeAbleToTakeWhatIsSwept(t *testing.T) {
	for _, c := range []struct{ arguments, extra, want string }{
		{"a", "sweep: {scheduler: mine, percentageOfNodesToScore: [5, 100]}", "percentages would not reach it"},
		{"a, --p=$(PERCENTAGE)", "sweep: {scheduler: mine, percentageOfNodesToScore: [5, 100]}", "<nil>"},
		{"a", podSpec("schedulingGates: [{name: g}]"), "set load.warmup to 4"},
	} {
		text := with("load: {pods: 9, warmup: 1}", "workloads: [{template: web, weight: 4}]", "sweep: {scheduler: mine}", "scheduler: {commands: {mine: ["+c.arguments+"]}}", c.extra)
		if _, err := loadText(text, Overrides{}); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s with %s: %v", c.arguments, c.extra, err)
		}
	}
}
