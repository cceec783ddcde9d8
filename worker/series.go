package worker

import (
	"time"

	"k8s.io/apimachinery/pkg/types"
)

// As in kube-scheduler, a series' count is written at the first repeat, then at long intervals, and at its end.
const (
	seriesEndsAfter = 6 * time.Minute
	seriesRefresh   = 30 * time.Minute
)

// series is an event and its repeats.
type series struct {
	first notice
	count int32
	last  time.Time

	written   int32
	writtenAt time.Time
}

// repeats folds failures that say the same of the same version of a pod.
type repeats map[types.UID]*series

// fold returns the notices that are new events, and the series whose count is to be written.
func (r repeats) fold(notices []notice) (fresh []notice, due []series) {
	for _, n := range notices {
		s := r[n.pod.uid]
		if s != nil && n.reason == reasonFailed && n.pod == s.first.pod && n.detail == s.first.detail {
			if s.count, s.last = s.count+1, n.at; s.written == 1 {
				due = s.flush(due, n.at)
			}
			continue
		}
		if s != nil {
			due = s.flush(due, n.at)
			delete(r, n.pod.uid)
		}
		if n.reason == reasonFailed {
			r[n.pod.uid] = &series{first: n, count: 1, last: n.at, written: 1, writtenAt: n.at}
		}
		fresh = append(fresh, n)
	}
	return fresh, due
}

// sweep forgets the series that have ended, and returns those whose count is to be written.
func (r repeats) sweep(now time.Time) (due []series) {
	for uid, s := range r {
		ended := now.Sub(s.last) > seriesEndsAfter
		if ended || now.Sub(s.writtenAt) > seriesRefresh {
			due = s.flush(due, now)
		}
		if ended {
			delete(r, uid)
		}
	}
	return due
}

func (s *series) flush(due []series, now time.Time) []series {
	if s.written == s.count {
		return due
	}
	s.written, s.writtenAt = s.count, now
	return append(due, *s)
}
