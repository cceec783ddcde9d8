package compare

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

var tenPercent = Question{Tolerance: 0.1}

func sweepOf(t *testing.T, axes resulttest.Sweep, profile string, rates ...float64) *result.Folder {
	t.Helper()
	axes.Repeats, axes.Rates = len(rates), []sweep.Rate{sweep.Max}
	f := &result.Folder{Dir: t.TempDir(), Run: axes.Run()}
	if err := os.WriteFile(filepath.Join(f.Dir, "profile.yaml"), []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, p := range f.Run.Planned {
		f.Cells = append(f.Cells, sound(p))
		f.Cells[len(f.Cells)-1].PodsPerSecond = rates[p.Repeat]
	}
	return f
}

func TestFolders(t *testing.T) {
	of := func(rates ...float64) *result.Folder { return sweepOf(t, resulttest.Sweep{}, "name: a", rates...) }
	edited := func(edit func(*result.Folder)) *result.Folder {
		f := of(1000, 1001, 999, 1000)
		edit(f)
		return f
	}
	for name, c := range map[string]struct {
		next   *result.Folder
		want   Verdict
		needed bool
	}{
		"alike":       {of(990, 1000, 1010), Pass, false},
		"slower":      {of(740, 750, 760), Regression, false},
		"noisy":       {of(800, 1000, 1200), Inconclusive, true},
		"one repeat":  {of(2000), Inconclusive, true},
		"two repeats": {of(2000, 2000), Inconclusive, true},
		"fewer pods":  {edited(func(f *result.Folder) { f.Cells[1].Pods.Bound-- }), Inconclusive, false},
		"invalid":     {edited(func(f *result.Folder) { f.Cells[1].Valid = false }), Inconclusive, false},
		"missing":     {edited(func(f *result.Folder) { f.Cells, f.Missing = f.Cells[:3], f.Run.Planned[3:] }), Inconclusive, false},
	} {
		r, err := Folders(of(1000, 1005, 995), c.next, tenPercent)
		if err != nil || r.Verdict != c.want || (r.Checks[0].Needed > 0) != c.needed {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
	r, err := Folders(of(1000), edited(func(f *result.Folder) { f.Run.Machine.Cores = 64 }), tenPercent)
	if err != nil || !strings.Contains(strings.Join(r.Differences, ""), "64 cores") {
		t.Errorf("another machine: %q, %v", r.Differences, err)
	}
}

func TestFoldersMustMatch(t *testing.T) {
	const profile = "{name: a, cluster: {pools: [{maxPods: 110}]}, load: {pods: 100, timeout: 1m}}"
	base := sweepOf(t, resulttest.Sweep{Nodes: []int{10, 20}}, profile, 1)
	other := strings.NewReplacer("110", "30", "100", "200").Replace(profile)
	_, err := Folders(base, sweepOf(t, resulttest.Sweep{Nodes: []int{10, 30}}, other, 1), tenPercent)
	for _, want := range []string{"only the base has 20 nodes", "only the new one has 30 nodes", "cluster.pools.0.maxPods: 110, and then 30", "load.pods: 100, and then 200"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v lacks %q", err, want)
		}
	}
	for _, section := range []string{"deployments", "prepare", "steps", "autoscaler", "descheduler", "traffic"} {
		moved := strings.Replace(profile, "name: a", "name: a, "+section+": {}", 1)
		if _, err := Folders(base, sweepOf(t, resulttest.Sweep{Nodes: []int{10, 20}}, moved, 1), tenPercent); err == nil || !strings.Contains(err.Error(), section+": none") {
			t.Errorf("with %s on one side: %v", section, err)
		}
	}
	another := resulttest.Sweep{Nodes: []int{20, 10}, Schedulers: []string{"patched"}, Percentages: []int{50}}
	r, err := Folders(base, sweepOf(t, another, strings.NewReplacer("name: a", "name: b", "1m", "2m").Replace(profile), 1), tenPercent)
	if err != nil || len(r.Checks) != 2 || r.Checks[0].Label() != "10 nodes, default % → 50%, rate max, schedworker → patched" {
		t.Errorf("another scheduler: %+v, %v", r, err)
	}
}

func TestUnpairedRiskAtTheTolerance(t *testing.T) {
	const runs = 600
	random, verdicts := rand.New(rand.NewPCG(3, 4)), map[Verdict]int{}
	five := make([]float64, 5)
	base, next := sweepOf(t, resulttest.Sweep{}, "name: a", five...), sweepOf(t, resulttest.Sweep{}, "name: a", five...)
	for range runs {
		for i := range five {
			base.Cells[i].PodsPerSecond, next.Cells[i].PodsPerSecond = 1000*math.Exp(0.1*random.NormFloat64()), 900*math.Exp(0.1*random.NormFloat64())
		}
		r, err := Folders(base, next, tenPercent)
		if err != nil {
			t.Fatal(err)
		}
		verdicts[r.Verdict]++
	}
	// Welch's interval uses nearly all of its risk, so the count gets three deviations of room.
	if most := Risk*runs + 3*math.Sqrt(Risk*runs); float64(max(verdicts[Pass], verdicts[Regression])) > most {
		t.Error(verdicts)
	}
}
