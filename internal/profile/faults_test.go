package profile

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/sweep"
)

func TestEachSlipInAFaultIsOneLocatedProblem(t *testing.T) {
	const death = "{kind: kill, role: scheduler, at: 1s}"
	for faults, want := range map[string]string{
		"{kind: freez, at: 1s}":                                            `did you mean "freeze"?`,
		"{kind: stallWatches, for: 1s}":                                    "at: is missing",
		"{kind: stallWatches, at: -1s, for: 1s}":                           "out of range",
		"{kind: dropWatches, at: 1s}":                                      "for: is missing",
		"{kind: dropWatches, at: 1s, for: 1s, qps: 3}":                     "dropWatches does not have this",
		"{kind: dropWatches, at: 1s, for: 1s, resources: [pods/binding]}":  "there is no resource",
		"{kind: latency, at: 1s, for: 1s}":                                 "delay: is missing",
		"{kind: throttle, at: 1s, for: 1s, qps: 0}":                        "out of range",
		"{kind: kill, at: 1s, for: 1s, role: generator}":                   "set load.generators",
		"{kind: kill, at: 1s, for: 1s, role: scheduler, member: 2}":        "give 0 to 1",
		"{kind: kill, at: 1s, role: etcd}":                                 "only a worker can stay dead",
		death + ", {kind: kill, role: scheduler, member: 1, at: 2s}":       "while another lives",
		death + ", {kind: freeze, role: scheduler, at: 2s, for: 1s}":       "is dead from 1s on",
		death + ", {kind: chaos, at: 0s, for: 1s, count: 3}":               "may draw a worker that stays dead",
		"{kind: chaos, at: 0s, for: 1s}":                                   "count: is missing",
		"{kind: chaos, at: 0s, for: 1s, count: 1, roles: [etcd, kubelet]}": "there is no role",
	} {
		_, err := loadText(with("sweep: {workers: [2, 3]}", "faults: ["+faults+"]"), Overrides{})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "p.yaml:6:") || !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\ngot  %s\nwant %s", faults, got, want)
		}
	}
}

func TestChaosIsSeededAndReachesEveryProcess(t *testing.T) {
	p := mustLoad(t, with("load: {pods: 100, generators: 2}", "sweep: {workers: 3}",
		"faults: [{kind: chaos, at: 1s, for: 10s, count: 200}, {kind: throttle, at: 0s, for: 1s, qps: 5, resources: [pods]}]"), Overrides{})
	cell := sweep.Point{Workers: 3}
	faults, seen := p.FaultsOf(cell), map[string]bool{}
	for _, f := range faults[1:] {
		seen[fmt.Sprint(f.Kind, f.Role, f.Member)] = true
		if f.At.Duration < time.Second || f.At.Duration > 11*time.Second || f.For.Duration < 50*time.Millisecond || f.For.Duration > time.Second/2 {
			t.Errorf("drew %+v", f)
		}
	}
	if len(faults) != 201 || faults[0].QPS != 5 || len(seen) != 2*(3+2+3) {
		t.Errorf("%d faults, first %+v, of the sorts %v", len(faults), faults[0], seen)
	}
	if !reflect.DeepEqual(faults, mustLoad(t, resolved(t, p), Overrides{}).FaultsOf(cell)) {
		t.Error("the resolved profile has other faults")
	}
	if cell.Repeat++; reflect.DeepEqual(faults, p.FaultsOf(cell)) {
		t.Error("the next repeat draws the same")
	}
}
