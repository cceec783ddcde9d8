package result

import (
	"cmp"
	"slices"
)

// Eventful is false for a nil m, and for a cluster that was only prepared before the storm.
func (m *Moving) Eventful() bool {
	return m != nil && m.Seconds > 0 && (m.Autoscaling != nil || m.Drift != nil && m.Drift.Descheduler || m.Rescheduling != nil ||
		slices.ContainsFunc(m.Happenings, func(h Happening) bool { return h.By != "prepare" }))
}

// LeastAvailable sorts the Deployments by their lowest share, the worst first.
func (m *Moving) LeastAvailable() []Availability {
	return slices.SortedStableFunc(slices.Values(m.Deployments), func(a, b Availability) int { return cmp.Compare(a.Lowest.Share(), b.Lowest.Share()) })
}

// MostSkewed sorts the spread constraints by how far they ended above their limit, and then by their peak.
func (m *Moving) MostSkewed() []Spread {
	if m.Drift == nil {
		return nil
	}
	return slices.SortedStableFunc(slices.Values(m.Drift.Spreads), func(a, b Spread) int {
		return cmp.Or(cmp.Compare(max(0, b.End-b.MaxSkew), max(0, a.End-a.MaxSkew)), cmp.Compare(b.Peak-b.MaxSkew, a.Peak-a.MaxSkew))
	})
}

// GivenUp counts the drains that ran out of time.
func (m *Moving) GivenUp() (drains int) {
	for _, drain := range m.BlockedDrains {
		if drain.GaveUp {
			drains++
		}
	}
	return drains
}
