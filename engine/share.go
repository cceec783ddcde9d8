package engine

import (
	"cmp"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

const (
	// waryFor is how long a conflict keeps a Scheduler to its shard, by default.
	waryFor = 5 * time.Second
	// maxPromptRetries ends the hot loop of a pod that the server and the Scheduler never agree on.
	maxPromptRetries = 16
)

// Share is a Scheduler's part in a team. The zero value is that of a lone one.
type Share struct {
	// Owns says which pending pods to schedule; nil means all. Of the others, only the nomination counts.
	Owns func(*corev1.Pod) bool
	// Place, from 0, is the Scheduler's among Members. It picks the shard of nodes, and only place 0 preempts.
	Place, Members int
}

// SetShare takes up the pending pods that are now the Scheduler's, and lets go of the others.
func (s *Scheduler) SetShare(share Share) {
	s.share, s.shard = share, nil
	for _, p := range slices.SortedFunc(maps.Values(s.pending), func(a, b *pendingPod) int {
		return cmp.Or(a.pod.Object.CreationTimestamp.Compare(b.pod.Object.CreationTimestamp.Time), cmp.Compare(a.pod.Name, b.pod.Name))
	}) {
		s.reassign(p)
	}
}

func (s *Scheduler) owns(pod *corev1.Pod) bool { return s.share.Owns == nil || s.share.Owns(pod) }

// reassign follows a pod's change of owner. A binding or an eviction that is under way runs its course.
func (s *Scheduler) reassign(p *pendingPod) {
	foreign := !s.owns(p.pod.Object)
	changed := foreign != p.foreign
	if p.foreign = foreign; p.binding != nil {
		return
	}
	if foreign {
		s.nominate(p, p.pod.Object.Status.NominatedNodeName)
	}
	if changed {
		if s.queue.Remove(&p.item); !foreign && s.admit(p) {
			s.queue.Add(&p.item)
		}
	}
}

// Conflict takes the place of Done when the server refused the binding for what another
// scheduler did. The pod's room is freed, and it is tried again with no backoff and no report.
func (b *Binding) Conflict() { b.mailbox.post(letter{news: conflicted, binding: b}) }

func (s *Scheduler) redo(b *Binding) {
	s.waryUntil = s.now().Add(waryFor)
	if !s.forget(b) {
		return
	}
	p := b.owner
	if p.conflicts++; p.conflicts > maxPromptRetries {
		s.queue.Retry(&p.item, s.now())
	} else {
		s.queue.Return(&p.item)
	}
}

// wary reports whether the default is, for now, to keep out of the others' way.
func (s *Scheduler) wary(now time.Time) bool {
	return s.bestOf == 0 && s.share.Members > 1 && (s.packs || now.Before(s.waryUntil))
}

// find searches the Scheduler's shard first, if it keeps to one. It also returns among how many of the best nodes to pick.
func (s *Scheduler) find(p *pendingPod, now time.Time) (found findings, bestOf int) {
	f, wary, examined := p.framework, s.wary(now), 0
	if wary || s.shards && s.share.Members > 1 {
		f.within = s.ownNodes()
		found = f.search(p.pod, p.nominated, s.start, f.sought)
		if f.within = nil; len(found.feasible) > 0 {
			return found, s.bestOf
		}
		examined = found.examined
	}
	found = f.search(p.pod, p.nominated, s.start, f.sought)
	if found.examined += examined; wary { // every node that is left is another's, whose owner wants the best
		return found, len(found.feasible)
	}
	return found, s.bestOf
}

// ownNodes cuts the nodes, ordered by a hash, into equal runs: so shards mix the zones, and a new node moves few others.
func (s *Scheduler) ownNodes() []cluster.NodeID {
	if s.shard != nil {
		return s.shard
	}
	order := s.cluster.Order()
	hashes := make(map[cluster.NodeID]uint32, len(order))
	for _, id := range order {
		hashes[id] = crc32.ChecksumIEEE([]byte(s.cluster.Name(id))) * 0x9e3779b1
	}
	sorted := slices.Sorted(maps.Values(hashes))
	run := sorted[len(order)*s.share.Place/s.share.Members : len(order)*(s.share.Place+1)/s.share.Members]
	s.shard = make([]cluster.NodeID, 0, len(run))
	for _, id := range order {
		if _, own := slices.BinarySearch(run, hashes[id]); own {
			s.shard = append(s.shard, id)
		}
	}
	return s.shard
}

// Load counts a Scheduler's work.
type Load struct {
	Attempts int // scheduling cycles so far
	Queued   int // pods that wait for one, the unschedulable included
}

// Load returns the counts as they are now.
func (s *Scheduler) Load() Load { return Load{s.attempts, s.queue.Len()} }
