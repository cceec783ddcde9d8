package descheduler

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/result"
)

// mostPoints bounds the skews that are kept of one rule.
const mostPoints = 1000

// history follows the skew of each rule, which is that of its worst variant.
type history struct {
	rules map[rule]*result.Spread
	// seconds is the time of the latest note.
	seconds float64
}

func (h *history) note(spreads []*spread, seconds float64) {
	skews := map[rule]int{}
	for _, s := range spreads {
		skews[s.rule] = max(skews[s.rule], s.skew())
		if h.rules[s.rule] == nil {
			h.rules[s.rule] = &result.Spread{
				Workload: s.workload, TopologyKey: s.TopologyKey, MaxSkew: int(s.MaxSkew), Hard: s.WhenUnsatisfiable == corev1.DoNotSchedule,
			}
		}
	}
	for rule, r := range h.rules {
		if r.End > r.MaxSkew {
			r.SecondsOver += seconds - h.seconds
		}
		skew := skews[rule]
		if skew != r.End || r.Skew == nil {
			r.Skew = append(thinned(r.Skew), result.SkewAt{Seconds: seconds, Skew: skew})
		}
		r.Peak, r.End = max(r.Peak, skew), skew
	}
	h.seconds = seconds
}

// thinned halves a full list, and keeps the higher skew of each pair.
func thinned(points []result.SkewAt) []result.SkewAt {
	if len(points) < mostPoints {
		return points
	}
	var kept []result.SkewAt
	for pair := range slices.Chunk(points, 2) {
		kept = append(kept, result.SkewAt{Seconds: pair[0].Seconds, Skew: max(pair[0].Skew, pair[len(pair)-1].Skew)})
	}
	return kept
}

func (h *history) spreads() (spreads []result.Spread) {
	for _, key := range slices.SortedFunc(maps.Keys(h.rules), rule.compare) {
		r := *h.rules[key]
		if r.Skew[len(r.Skew)-1].Seconds < h.seconds {
			r.Skew = append(slices.Clip(r.Skew), result.SkewAt{Seconds: h.seconds, Skew: r.End})
		}
		spreads = append(spreads, r)
	}
	return spreads
}
