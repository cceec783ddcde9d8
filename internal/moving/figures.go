package moving

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/result"
)

const (
	// namedNodes is how many nodes a happening names, and mostLogged how many happenings the controllers get.
	namedNodes = 10
	mostLogged = 1000
)

// figures gather what summarize needs. Their times are on the clock.
type figures struct {
	prepared time.Duration
	// still says that the cluster was not followed during the storm.
	still      bool
	happenings []*result.Happening
	logged     int
	blocked    []result.BlockedDrain

	sizes                 series[clusterSize]
	pendings              series[int]
	waits                 map[string]result.PendingTime
	unreplaced, otherPods int
}

// Log records what a controller did, with times from Now. It passes over what began before the storm.
func (s *Stage) Log(h result.Happening) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if h.Start < 0 || !s.begun() {
		return
	}
	if s.logged++; s.logged <= mostLogged {
		h.Start, h.End = h.Start+s.origin.Seconds(), h.End+s.origin.Seconds()
		h.Nodes = slices.Clone(h.Nodes[:min(len(h.Nodes), namedNodes)])
		s.happenings = append(s.happenings, &h)
	}
}

// notePending keeps, within a millisecond, the highest count and the last, so that a storm at full speed leaves few.
func (s *Stage) notePending(now time.Duration) {
	if n := len(s.pendings); n > 1 && now-s.pendings[n-2].at < time.Millisecond {
		if last := s.pendings[n-1]; last.value > s.pendings[n-2].value {
			s.pendings[n-2].value = last.value
		}
		s.pendings = s.pendings[:n-1]
	}
	s.pendings.add(now, s.pending)
}

// noteWait adds the time that a pod has been without a node since the storm began.
func (s *Stage) noteWait(p *pod, now time.Duration) {
	if s.waits == nil {
		s.waits = map[string]result.PendingTime{}
	}
	seconds, w := max(0, now-max(p.created, s.origin)).Seconds(), s.waits[p.group.name]
	w.Workload, w.Pods, w.Still = p.group.name, w.Pods+1, w.Still+oneIf(p.waits())
	w.Seconds, w.LongestSeconds = w.Seconds+seconds, max(w.LongestSeconds, seconds)
	s.waits[p.group.name] = w
}

// summarize is the last use of the view.
func (s *Stage) summarize() *result.Moving {
	end := s.clock()
	if !s.begun() {
		s.origin = end
	}
	if s.still {
		end = s.origin
	}
	span := end - s.origin
	m := &result.Moving{Seconds: span.Seconds(), PrepareSeconds: s.prepared.Seconds(), Unlisted: max(0, s.logged-mostLogged), OtherPods: s.otherPods}
	for _, h := range s.happenings {
		h.Start, h.End = h.Start-s.origin.Seconds(), h.End-s.origin.Seconds()
		m.Happenings = append(m.Happenings, *h)
	}
	slices.SortStableFunc(m.Happenings, func(a, b result.Happening) int { return cmp.Compare(a.Start, b.Start) })
	for _, drain := range s.blocked {
		drain.Start -= s.origin.Seconds()
		m.BlockedDrains = append(m.BlockedDrains, drain)
	}
	slices.SortStableFunc(m.BlockedDrains, func(a, b result.BlockedDrain) int { return cmp.Compare(a.Start, b.Start) })
	var losses []*loss
	for _, d := range s.deployments {
		m.Deployments = append(m.Deployments, d.availability(s.origin, span))
		losses = append(losses, d.losses...)
	}
	m.Rescheduling = rescheduling(slices.DeleteFunc(losses, func(l *loss) bool { return l.at < s.origin }))
	s.summarizeNodes(m, end)
	s.summarizePods(m, end)
	return m
}

func (s *Stage) summarizeNodes(m *result.Moving, end time.Duration) {
	for _, one := range s.sizes.since(s.origin).thinned(end-s.origin, func(a, b clusterSize) bool { return a.usable < b.usable }) {
		m.Nodes = append(m.Nodes, result.NodeCount{At: one.at.Seconds(), Nodes: one.value.nodes, Usable: one.value.usable})
	}
	hours := map[string]float64{}
	for _, n := range s.nodes {
		if n.stored != nil {
			paid := max(0, min(n.until, end)-max(n.since, s.origin)).Hours()
			hours[n.pool] += paid
			m.NodeHours += paid
		}
	}
	for i := range s.profile.Cluster.Pools {
		name := s.profile.Cluster.Pools[i].Name
		m.Pools = append(m.Pools, result.PoolHours{Name: name, NodeHours: hours[name]})
	}
}

func (s *Stage) summarizePods(m *result.Moving, end time.Duration) {
	m.Unreplaced = s.unreplaced
	for _, p := range s.pods {
		if p.waits() {
			s.noteWait(p, end)
		}
		m.Unreplaced += oneIf(p.cutOff() && !p.going && !p.stays && p.group.deployment == nil)
	}
	m.PendingBy = slices.SortedFunc(maps.Values(s.waits), func(a, b result.PendingTime) int {
		return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Workload, b.Workload))
	})
	for _, w := range m.PendingBy {
		m.PendingSeconds += w.Seconds
	}
	for _, one := range s.pendings.since(s.origin).thinned(end-s.origin, func(a, b int) bool { return a > b }) {
		m.Pending = append(m.Pending, result.PendingCount{At: one.at.Seconds(), Pods: one.value})
	}
}

func (d *deployment) availability(origin, span time.Duration) result.Availability {
	history := d.history.since(origin)
	a := result.Availability{Name: d.Name, Lowest: history[0].value}
	for i, one := range history {
		until := span
		if i+1 < len(history) {
			until = history[i+1].at
		}
		if one.value.Share() < 1 {
			a.ShortSeconds += (until - one.at).Seconds()
		}
		if one.value.Share() < a.Lowest.Share() {
			a.Lowest = one.value
			a.Lowest.At = one.at.Seconds()
		}
	}
	for _, one := range history.thinned(span, func(a, b result.Replicas) bool { return a.Share() < b.Share() }) {
		one.value.At = one.at.Seconds()
		a.Timeline = append(a.Timeline, one.value)
	}
	return a
}

func rescheduling(losses []*loss) *result.Rescheduling {
	if len(losses) == 0 {
		return nil
	}
	r := &result.Rescheduling{Lost: len(losses)}
	losses = slices.DeleteFunc(losses, func(l *loss) bool { return l.recovered })
	until := func(moment func(*loss) time.Duration) (_ *result.Latency, missed int) {
		h := result.NewHistogram()
		for _, l := range losses {
			if moment(l) == never || h.RecordValue(int64(moment(l)-l.at)) != nil {
				missed++
			}
		}
		return result.Summarize(h, int64(missed)), missed
	}
	r.BoundMs, r.NeverReplaced = until(func(l *loss) time.Duration { return l.bound })
	r.ReadyMs, _ = until(func(l *loss) time.Duration { return l.ready })
	r.Replaced, r.Recovered = len(losses)-r.NeverReplaced, r.Lost-len(losses)
	return r
}
