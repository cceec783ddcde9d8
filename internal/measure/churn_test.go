package measure

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
)

func TestPodsLeaveOnceStartedAndLateDeparturesInvalidate(t *testing.T) {
	p, err := profile.Load("basic", profile.Overrides{Nodes: []int{1}, Pods: new(2)})
	if err != nil {
		t.Fatal(err)
	}
	p.Load.Churn, p.Load.Warmup = true, 1
	s, err := scenario.Build(p, p.Cells()[0])
	if err != nil {
		t.Fatal(err)
	}
	for outage, wantLate := range map[time.Duration]bool{0: true, time.Minute: false} {
		l := NewLedger(s.Storm)
		l.FollowStarts()
		l.Churn(s, outage)
		l.Offer(0, 3, func(int) time.Duration { return 0 })
		see := func(slot int, now life, leaving ...string) {
			t.Helper()
			pod := s.Storm.Pod(slot)
			l.see(sighting{namespace: pod.Namespace, name: pod.Name, state: bound, detail: "node", life: now}, time.Millisecond)
			if got := l.Leaving(9); !slices.EqualFunc(got, leaving, func(pod apiext.PodName, name string) bool { return pod.Name == name }) {
				t.Fatalf("leaving %v, want %v", got, leaving)
			}
		}
		see(0, immortal)
		see(1, starting, "basic-0")
		see(2, starting, "basic-0")
		see(2, immortal, "basic-0", "basic-2")
		see(2, over, "basic-0", "basic-2")
		see(1, immortal, "basic-0", "basic-2")
		l.started = l.started.Add(-time.Second)
		l.Left(2)

		var cell result.Cell
		left := l.Fill(&cell)[result.DepartureLag].TotalCount()
		if late := strings.Contains(strings.Join(cell.InvalidBecause, ""), "departures fell behind"); late != wantLate || left != 2 {
			t.Errorf("with an outage of %v: %d left, invalid because %q", outage, left, cell.InvalidBecause)
		}
	}
}
