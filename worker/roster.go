package worker

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/pause"
)

// roster is who shares the pods. The first member leads.
type roster struct {
	members []uint64 // hashes of their names
	place   int      // this worker's, or -1 if it is left out
}

var (
	alone      = roster{members: []uint64{0}}
	standingBy = roster{place: -1}
)

func (r roster) equal(other roster) bool {
	return r.place == other.place && slices.Equal(r.members, other.members)
}

// draws is rendezvous hashing: when a member comes or goes, only its own pods move.
func (r roster) draws(uid uint64) bool {
	if r.place < 0 {
		return false
	}
	own := mix(uid ^ r.members[r.place])
	return !slices.ContainsFunc(r.members, func(member uint64) bool { return mix(uid^member) > own })
}

// owns gives the leader every pod that has fitted nowhere, since it alone preempts.
func (r roster) owns(pod *corev1.Pod) bool {
	if pod.Status.NominatedNodeName != "" || slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
	}) {
		return r.place == 0
	}
	return r.draws(hashOf(pod.UID))
}

func (r roster) share() engine.Share {
	if r.place == 0 && len(r.members) == 1 {
		return engine.Share{}
	}
	if r.place < 0 {
		return engine.Share{Owns: r.owns}
	}
	return engine.Share{Owns: r.owns, Place: r.place, Members: len(r.members)}
}

// hashOf is FNV-1a, mixed. Every worker must get the same.
func hashOf[T ~string | ~[]byte](text T) uint64 {
	hash := uint64(14695981039346656037)
	for i := range len(text) {
		hash = (hash ^ uint64(text[i])) * 1099511628211
	}
	return mix(hash)
}

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

const (
	renewEvery = 500 * time.Millisecond
	// trustFor is how long a renewal vouches for a roster. Nobody is replaced sooner.
	trustFor = 2500 * time.Millisecond
)

// standing is what a worker last learnt of its place, for any goroutine to read.
type standing struct {
	roster  atomic.Pointer[roster]
	renewed atomic.Pointer[time.Time] // when it sent the last renewal that took effect; nil if it holds no lease
	// changed is called with each new roster, on the goroutine that keeps the lease.
	changed func(roster)
}

func newStanding() *standing {
	s := &standing{}
	s.roster.Store(&standingBy)
	return s
}

func (s *standing) set(r roster) {
	if !s.roster.Swap(&r).equal(r) {
		s.changed(r)
	}
}

// leads waits for a recent renewal before it says yes: a worker that was frozen or cut off may have been replaced.
func (s *standing) leads(ctx context.Context) bool {
	for since := time.Now().Add(-trustFor); ; {
		renewed := s.renewed.Load()
		if s.roster.Load().place != 0 {
			return false
		}
		if renewed == nil || renewed.After(since) {
			return true
		}
		if pause.For(ctx, minPause) != nil {
			return false
		}
	}
}
