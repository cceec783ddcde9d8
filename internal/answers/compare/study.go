package compare

import (
	"time"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// MostPairs bounds a setting's pairs, whatever the budget.
const MostPairs = 500

// Study runs pairs until the answer is clear or the time is up. It is a runner.Study.
type Study struct {
	asked     result.Comparison
	mostPairs int
	deadline  time.Time
	now       func() time.Time

	// longest is the time that a setting's slowest pair took.
	longest map[result.Pairing]time.Duration
	running result.Pairing
	since   time.Time
}

// NewStudy checks the question. No pair starts that is unlikely to end by the deadline.
func NewStudy(asked result.Comparison, mostPairs int, deadline time.Time) (*Study, error) {
	_, err := Question{asked.Tolerance, asked.Figures}.checks(asked.Pairings)
	return &Study{asked: asked, mostPairs: mostPairs, deadline: deadline, now: time.Now, longest: map[result.Pairing]time.Duration{}}, err
}

// Describe records the question.
func (s *Study) Describe(run *result.Run) { run.Comparison = &s.asked }

// Next returns a pair for the undecided setting that has the fewest.
func (s *Study) Next(finished []result.Cell) []sweep.Point {
	now := s.now()
	if len(finished) > 0 {
		s.longest[s.running] = max(s.longest[s.running], now.Sub(s.since))
	}
	r, err := Paired(&result.Folder{Run: result.Run{Comparison: &s.asked}, Cells: finished})
	if err != nil || r.Verdict == Regression {
		return nil
	}
	repeat := s.mostPairs
	for _, c := range r.Checks {
		inTime := now.Add(s.longest[c.Settings]).Before(s.deadline)
		if c.Open() && inTime && len(c.BaseValues) < repeat {
			s.running, repeat = c.Settings, len(c.BaseValues)
		}
	}
	if repeat == s.mostPairs {
		return nil
	}
	s.since = now
	return pairAt(s.running, repeat)
}

// pairAt has the sides take turns to go first, so that neither gains from its place or from a steady drift.
func pairAt(p result.Pairing, repeat int) []sweep.Point {
	first, second := atRepeat(p.Base, repeat), atRepeat(p.New, repeat)
	if repeat%2 == 1 {
		first, second = second, first
	}
	return []sweep.Point{first, second}
}
