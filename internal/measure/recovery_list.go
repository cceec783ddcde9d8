package measure

import (
	"cmp"
	"unique"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/protofield"
)

// Relist takes every pod that exists after a gap in the watch, as seen at this
// moment. It returns how many measured pods it is the first to show bound.
func (l *Ledger) Relist(pods [][]byte) (newlyBound int) {
	listed := make([]bool, l.storm.Len())
	for _, pod := range pods {
		slot, ours := l.storm.SlotOf(string(protofield.Namespace.Bytes(pod)), string(protofield.Name.Bytes(pod)))
		if !ours {
			continue
		}
		listed[slot] = true
		was := l.isBound(slot)
		if l.Observe(watch.Modified, pod); !was && l.isBound(slot) && slot >= l.storm.Warmup() {
			newlyBound++
		}
	}
	l.buryUnlisted(listed)
	return newlyBound
}

func (l *Ledger) isBound(slot int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.traces[slot].state == bound
}

// buryUnlisted stops the wait for pods that were deleted in the gap. If one was also bound there, the audit says so.
func (l *Ledger) buryUnlisted(listed []bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for slot := range l.traces {
		switch t := &l.traces[slot]; {
		case listed[slot]:
		case t.state == bound && l.followsStarts:
			l.live(t, over, l.Now())
		case t.state == pending:
			l.move(slot, unschedulable)
			t.detail, t.decided = unique.Make("deleted while the coordinator could not watch"), cmp.Or(t.decided, l.Now())
		}
	}
	select {
	case l.changed <- struct{}{}:
	default:
	}
}
