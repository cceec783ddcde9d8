package capacity

import (
	"cmp"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/result"
)

// Confidence is the least share of searches whose interval holds the capacity, wherever they stop.
const Confidence = 0.9

// stake is the share of its wealth that a bet risks. With it, four wins in a row reach 1/(1-Confidence).
const stake = 0.8

// Verdict is the kind of answer that a search came to.
type Verdict string

// The verdicts.
const (
	Found Verdict = "found"
	// AtLeast has only a lower bound: the harness gave out above it, or the highest rate held.
	AtLeast Verdict = "at-least"
	// None says that even the lowest rate does not hold.
	None      Verdict = "none"
	Undecided Verdict = "undecided"
)

// Interval is what the trials of one setting show of its capacity: the rate at which half of all trials hold.
type Interval struct {
	Verdict Verdict `json:"verdict"`
	// Low and High are in pods a second, and 0 where the trials set no bound.
	Low  float64 `json:"low,omitzero"`
	High float64 `json:"high,omitzero"`
	// Limit is what the trials just above Low most often ran into.
	Limit result.Limit `json:"limit,omitempty"`
	// Why explains any verdict but Found, as a clause.
	Why string `json:"why,omitempty"`

	// final says that more trials would add nothing.
	final bool
}

// bet is made on a trial's outcome, from the earlier trials alone.
type bet struct {
	rate        float64
	onHold, won bool
}

// bets are on holding below a settled gap, and on failing above it.
func (s span) bets(trials []Trial) (bets []bet) {
	for i, t := range trials {
		if g := gapOf(trials[:i]); s.settled(g) {
			onHold := t.Rate <= g.low
			bets = append(bets, bet{t.Rate, onHold, onHold == (t.Outcome == Held)})
		}
	}
	return bets
}

// refutes says that the bets rule out a capacity. If it were the true one, a bet on holding above it or on failing below
// it would win at most half the time. By Ville's inequality, such bets ever multiply a wealth by n at most once in n.
func refutes(bets []bet, capacity float64) bool {
	wealth := 1.0
	for _, b := range bets {
		if b.onHold != (b.rate > capacity) {
			continue
		}
		if !b.won {
			wealth *= 1 - stake
		} else if wealth *= 1 + stake; wealth >= 1/(1-Confidence) {
			return true
		}
	}
	return false
}

// bounds enclose every capacity that is not ruled out. If none is left, low is above high.
func bounds(bets []bet) (low, high float64) {
	rates := []float64{0, unbounded}
	for _, b := range bets {
		rates = append(rates, b.rate)
	}
	slices.Sort(rates)
	rates = slices.Compact(rates)
	low = unbounded
	for i, from := range rates[:len(rates)-1] {
		if !refutes(bets, from) {
			low, high = min(low, from), rates[i+1]
		}
	}
	return low, high
}

func (s span) conclude(trials []Trial) Interval {
	low, high := bounds(s.bets(trials))
	if low > high {
		return Interval{Verdict: Undecided, Why: "the trials contradict each other, so the machine's speed changed during the search", final: true}
	}
	// The trials that stand between the lower bound and a higher one.
	_, above := s.sides(gapOf(trials))
	if high < unbounded {
		above = high
	}
	failures := slices.DeleteFunc(slices.Clone(trials), func(t Trial) bool { return t.Outcome == Held || t.Rate <= low || t.Rate > above })
	void := slices.DeleteFunc(slices.Clone(failures), func(t Trial) bool { return t.Outcome != Void })
	switch {
	case low >= s.most:
		return Interval{Verdict: AtLeast, Low: low, Why: "the highest rate of the search held", final: true}
	case low > 0 && len(void) > 0:
		// One void trial may be a mishap.
		return Interval{Verdict: AtLeast, Low: low, Limit: commonestLimit(void), Why: "above it, " + voidBecause(void), final: len(void) > 1 || high < unbounded}
	case low > 0 && high < unbounded:
		return Interval{Verdict: Found, Low: low, High: high, Limit: commonestLimit(failures), final: true}
	case high <= s.least && len(void) > 0:
		return Interval{Verdict: Undecided, Why: "even at the lowest rate, " + voidBecause(void), final: true}
	case high <= s.least:
		return Interval{Verdict: None, High: high, Limit: commonestLimit(failures), Why: failures[len(failures)-1].Why, final: true}
	}
	open := Interval{Verdict: Undecided, Low: low, Why: "the search ended too early: raise --budget, or sweep fewer settings"}
	if len(void) > 0 {
		open.Why += "; near the edge, " + voidBecause(void)
	} else if high < unbounded {
		open.High = high
	}
	return open
}

func voidBecause(void []Trial) string {
	lowest := slices.MinFunc(void, func(a, b Trial) int { return cmp.Compare(a.Rate, b.Rate) })
	return "the harness gave out or a trial was invalid (" + strings.TrimSuffix(lowest.Why, ".") + ")"
}

func commonestLimit(trials []Trial) (commonest result.Limit) {
	counts := map[result.Limit]int{}
	for _, t := range trials {
		if t.Limit == "" {
			continue
		}
		if counts[t.Limit]++; counts[t.Limit] > counts[commonest] {
			commonest = t.Limit
		}
	}
	return commonest
}
