package measure

import (
	"math"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/result"
)

// outage stops for the third second, and then takes perPod for each pod until it has caught up.
func outage(perPod time.Duration) *Ledger {
	return steady(numbered{pods: 6000}, func(slot int) time.Duration {
		if slot < 2000 {
			return 5 * ms
		}
		return max(5*ms, time.Second-time.Duration(slot-2000)*(ms-perPod))
	})
}

func TestRecoveryLastsUntilTheBacklogIsBack(t *testing.T) {
	for name, tc := range map[string]struct {
		perPod time.Duration
		faults []result.Fault
		want   []float64
	}{
		"at twice the rate":       {ms / 2, []result.Fault{{Start: 2, End: 3}}, []float64{1}},
		"no faster than arrivals": {ms, []result.Fault{{Start: 2, End: 3}}, []float64{result.Never}},
		"a death for good":        {ms / 2, []result.Fault{{Start: 1.9, End: 1.9}}, []float64{2.1}},
		"a second fault in it":    {ms / 2, []result.Fault{{Start: 2, End: 3}, {Start: 3.2, End: 3.5}}, []float64{1, 0.5}},
		"a harmless one before":   {ms / 2, []result.Fault{{Start: 1, End: 1.5}, {Start: 2, End: 3}}, []float64{0, 1}},
	} {
		for i := range tc.faults {
			tc.faults[i].Happened = true
		}
		outage(tc.perPod).Recoveries(tc.faults)
		for i, f := range tc.faults {
			if math.Abs(*f.RecoverySeconds-tc.want[i]) > 0.03 || f.BacklogBefore != 5 || f.Start == 2 && f.BacklogPeak < 990 {
				t.Errorf("%s: %+v recovered in %v s, want %v", name, f, *f.RecoverySeconds, tc.want[i])
			}
		}
	}
}

func TestRecoveryWaitsForADeadWorkersShareToPileUp(t *testing.T) {
	l := steady(numbered{pods: 8000}, func(slot int) time.Duration {
		switch {
		case slot >= 1500 && slot < 1600: // A hiccup raises the level to 100.
			return time.Duration(1605-slot) * ms
		case slot >= 2000 && slot < 5000 && slot%10 == 0:
			return time.Duration(5000-slot) * ms
		}
		return 5 * ms
	})
	faults := []result.Fault{{Kind: "kill", Role: "scheduler", Happened: true, Start: 2, End: 2}}
	if l.Recoveries(faults); math.Abs(*faults[0].RecoverySeconds-3) > 0.03 || faults[0].BacklogPeak < 290 {
		t.Errorf("%+v recovered in %v s, want 3 from a peak of 300", faults[0], *faults[0].RecoverySeconds)
	}
}

func TestRecoveryExcusesOnlyItsOwnLag(t *testing.T) {
	for lateFrom, wantValid := range map[int]bool{2000: true, 500: false, 5000: false} {
		l := outage(ms / 2)
		for slot := lateFrom; slot < lateFrom+500; slot++ {
			l.Sent(slot, slot+1, time.Duration(lateFrom+500)*ms)
		}
		faults := []result.Fault{{Happened: true, Start: 2, End: 3}}
		l.Recoveries(faults)
		l.ExcuseLag(faults[0])
		if cell := fill(l); (len(cell.InvalidBecause) == 0) != wantValid {
			t.Errorf("lag from slot %d: invalid because %q", lateFrom, cell.InvalidBecause)
		}
	}
}

func TestRelistKeepsKnownTimesAndEndsTheWaitForDeletedPods(t *testing.T) {
	l := NewLedger(numbered{pods: 4})
	for slot := range 4 {
		l.offerAt(slot, 0, 0)
	}
	l.seeAt(0, bound, "n", time.Hour)
	l.seeAt(2, pending, "", 1)
	var listed [][]byte
	for slot := range 2 {
		pod, err := (&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: strconv.Itoa(slot)}, Spec: corev1.PodSpec{NodeName: "n"}}).Marshal()
		if err != nil {
			t.Fatal(err)
		}
		listed = append(listed, pod)
	}
	before := l.Now()
	if found := l.Relist(listed); found != 1 || l.traces[0].bound != time.Hour || l.traces[1].bound < before {
		t.Errorf("found %d bindings, at %v and %v", found, l.traces[0].bound, l.traces[1].bound)
	}
	if got, want := l.Tally(), (Tally{Uncreated: 1, Unschedulable: 1, Bound: 2}); got != want {
		t.Errorf("tally %+v, want %+v", got, want)
	}
}
