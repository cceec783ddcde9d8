package capacity

import (
	"math"
	"slices"
	"strconv"
)

const (
	// narrow is the ratio of a gap's ends at which finding the edge gives way to testing it.
	narrow = 1.12
	// firstMargin is how far outside the gap the tests run. It doubles with each trial that contradicts the gap.
	firstMargin, widestMargin = 0.04, 0.5
	// climb is small, so that a trial above the capacity soon drains.
	climb, descent = 1.6, 3
)

var unbounded = math.Inf(1)

// span is the rates that may be tried.
type span struct{ least, most float64 }

// gap is the best guess at the edge: between two rates tried, or 0 and unbounded.
type gap struct {
	low, high float64
	// contradictions counts the trials that held above it, or did not below it.
	contradictions int
}

// gapOf has the fewest contradictions. Of equals it is the highest, since noise spoils trials more often than it helps them.
func gapOf(trials []Trial) gap {
	rates := []float64{0, unbounded}
	for _, t := range trials {
		rates = append(rates, t.Rate)
	}
	slices.Sort(rates)
	rates = slices.Compact(rates)
	best := gap{contradictions: len(trials)}
	for i, low := range rates[:len(rates)-1] {
		g := gap{low: low, high: rates[i+1]}
		for _, t := range trials {
			if (t.Outcome == Held) != (t.Rate <= low) {
				g.contradictions++
			}
		}
		if g.contradictions <= best.contradictions {
			best = g
		}
	}
	return best
}

// settled says that there is nothing left to try within the gap.
func (s span) settled(g gap) bool {
	return g.high <= g.low*narrow || g.high <= s.least || g.low >= s.most
}

// sides returns the rates that test a settled gap from below and from above.
func (s span) sides(g gap) (below, above float64) {
	margin := 1 + min(firstMargin*math.Pow(2, float64(g.contradictions)), widestMargin)
	if g.low >= s.most {
		return s.most, s.most
	}
	if g.high <= s.least {
		return s.least, s.least
	}
	return s.clamp(g.low / margin), s.clamp(g.high * margin)
}

// clamp also rounds to three digits.
func (s span) clamp(rate float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(rate, 'e', 2, 64), 64)
	return min(max(rounded, s.least), s.most)
}

// next returns the rate to try, or false once the trials decide. The first is near guess.
func (s span) next(trials []Trial, guess float64) (rate float64, more bool) {
	if len(trials) == 0 {
		return s.clamp(guess), true
	}
	found, g := s.conclude(trials), gapOf(trials)
	below, above := s.sides(g)
	switch {
	case found.final:
		return 0, false
	case !s.settled(g):
		return s.clamp(explore(trials, g)), true
	case g.high <= s.least:
		return s.least, true
	// A bound from before the gap moved up is true, but needlessly low.
	case found.Low < below/narrow/narrow, g.low >= s.most:
		return below, true
	}
	return above, true
}

func explore(trials []Trial, g gap) float64 {
	switch {
	case g.high == unbounded:
		return g.low * climb
	case g.low > 0:
		return math.Sqrt(g.low * g.high)
	}
	if last := trials[len(trials)-1]; last.achieved > 0 {
		return min(0.9*last.achieved, g.high/climb)
	}
	return g.high / descent
}
