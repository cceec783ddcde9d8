package measure

import (
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/result"
)

func (l *Ledger) liveAt(slot int, now life, at time.Duration) {
	l.see(sighting{name: strconv.Itoa(slot), state: bound, detail: "node", life: now}, at)
}

func TestStartupCountsPodsThatNeverRanAsInfinitelyLate(t *testing.T) {
	l := NewLedger(numbered{pods: 8, warmup: 1})
	l.FollowStarts()
	for slot := range 7 {
		l.offerAt(slot, 10*ms, 0)
		l.liveAt(slot, starting, 30*ms)
	}
	l.offerAt(7, 10*ms, 0)
	l.seeAt(7, unschedulable, "full", 30*ms)
	for slot := range 5 {
		l.liveAt(slot, mortal, time.Duration(slot+1)*100*ms)
		l.liveAt(slot, mortal, time.Hour)
	}
	if got := l.Tally(); got.Starting != 2 || got.Mortal != 5 {
		t.Errorf("tally %+v, want 2 starting and 5 mortal", got)
	}
	l.liveAt(1, over, time.Hour)
	l.liveAt(5, rejected, 40*ms)
	l.liveAt(5, over, 50*ms)
	l.liveAt(6, over, 40*ms)
	if got := l.Tally(); got.Starting != 0 || got.Mortal != 4 {
		t.Errorf("tally %+v, want none starting and 4 mortal", got)
	}

	cell := fill(l)
	if s := cell.StartupMs; s.Samples != 7 || s.NeverBound != 3 || !near(s.P50, 490) || s.P90 != result.Never || cell.Rejected != 1 || len(cell.Warnings) > 0 {
		t.Errorf("start-up %+v, %d rejected", s, cell.Rejected)
	}
	if k := cell.KubeletMs; k.Samples != 4 || !near(k.P50, 270) || !near(k.Max, 470) || !near(cell.LatencyMs.P50, 20) {
		t.Errorf("from the binding %+v, to it %+v", k, cell.LatencyMs)
	}
}

func TestAGrowingWaitForRoomIsSaturationUnlessNodesBoot(t *testing.T) {
	for _, boots := range []bool{false, true} {
		l := NewLedger(numbered{pods: 1000})
		if l.FollowStarts(); boots {
			l.ExpectBoots()
		}
		for slot := range 1000 {
			at := time.Duration(slot+1) * ms
			l.offerAt(slot, at, 0)
			l.seeAt(slot, unschedulable, "full", at+ms)
			l.liveAt(slot, mortal, 2*at+ms)
		}
		if cell := fill(l); cell.Saturated == boots || len(cell.Warnings) != 1 {
			t.Errorf("boots %v: saturated %v, warnings %q", boots, cell.Saturated, cell.Warnings)
		}
	}
}

func TestLifeOf(t *testing.T) {
	ends := metav1.ObjectMeta{Annotations: map[string]string{apiext.LifetimeAnnotation: "1s"}}
	for _, c := range []struct {
		change watch.EventType
		meta   metav1.ObjectMeta
		status corev1.PodStatus
		want   life
	}{
		{watch.Modified, ends, corev1.PodStatus{Phase: corev1.PodPending}, starting},
		{watch.Modified, ends, corev1.PodStatus{Phase: corev1.PodRunning}, mortal},
		{watch.Modified, metav1.ObjectMeta{}, corev1.PodStatus{Phase: corev1.PodRunning}, immortal},
		{watch.Modified, ends, corev1.PodStatus{Phase: corev1.PodFailed, Reason: "OutOfcpu"}, rejected},
		{watch.Modified, ends, corev1.PodStatus{Phase: corev1.PodFailed}, over},
		{watch.Modified, ends, corev1.PodStatus{Phase: corev1.PodSucceeded}, over},
		{watch.Deleted, ends, corev1.PodStatus{Phase: corev1.PodPending}, over},
	} {
		pod, err := (&corev1.Pod{ObjectMeta: c.meta, Status: c.status}).Marshal()
		if got := lifeOf(c.change, pod); err != nil || got != c.want {
			t.Errorf("%s %+v: life %d, want %d (%v)", c.change, c.status, got, c.want, err)
		}
	}
}
