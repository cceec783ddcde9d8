package measure

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

const (
	backlogStep = 10 * time.Millisecond
	// calmSteps is the second before a fault that gives the backlog's level, and the second after that must keep it.
	calmSteps     = int(time.Second / backlogStep)
	adoptionSteps = 5 * calmSteps
)

// FirstArrival is the intended time of the first measured pod, once that is offered.
func (l *Ledger) FirstArrival() (at time.Duration, offered bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	t := &l.traces[l.storm.Warmup()]
	return t.intended, t.state != unsent
}

// Recoveries fills in the backlog around each fault that happened, and the
// time to recover. It is for a storm at a fixed rate, which must be over.
func (l *Ledger) Recoveries(faults []result.Fault) {
	var happened []*result.Fault
	for i := range faults {
		if faults[i].Happened {
			happened = append(happened, &faults[i])
		}
	}
	if len(happened) == 0 {
		return
	}
	slices.SortStableFunc(happened, func(a, b *result.Fault) int { return cmp.Compare(a.Start, b.Start) })
	l.mu.Lock()
	defer l.mu.Unlock()
	backlog := backlogOf(l.traces[l.storm.Warmup():])
	step := func(seconds float64) int { return min(int(seconds/backlogStep.Seconds()), len(backlog)) }
	nextStart := func(after int) int {
		if i := sort.Search(len(happened), func(i int) bool { return step(happened[i].Start) > after }); i < len(happened) {
			return step(happened[i].Start)
		}
		return len(backlog)
	}
	level, calmSince := 0, 0
	for _, f := range happened {
		start, end := step(f.Start), step(f.End)
		// What an earlier fault left behind is no level to return to.
		if from := max(0, start-calmSteps); from >= calmSince {
			level = highest(backlog[from:start])
		}
		back := end
		// A dead worker's share piles up slowly, and goes on to until it is adopted.
		if f.Kind == string(profile.Kill) && f.Role == profile.SchedulerRole {
			after := backlog[start:min(start+adoptionSteps, nextStart(start))]
			if peak := highest(after); peak > level {
				back = max(back, start+slices.Index(after, peak))
			}
		}
		for ; back < len(backlog); back++ {
			until := min(back+calmSteps, nextStart(back))
			if backlog[back] <= level && sum(backlog[back:until]) <= level*(until-back) {
				break
			}
		}
		f.BacklogBefore, f.BacklogPeak, f.RecoverySeconds = level, highest(backlog[start:min(back+1, nextStart(end))]), new(result.Never)
		if back < len(backlog) {
			*f.RecoverySeconds = (time.Duration(back-end) * backlogStep).Seconds()
		}
		calmSince = max(calmSince, back)
	}
}

// backlogOf counts the pods that are due and have no verdict, at the end of each step up to the last arrival's.
func backlogOf(traces []trace) []int {
	if end := slices.IndexFunc(traces, func(t trace) bool { return t.state == unsent }); end >= 0 {
		traces = traces[:end]
	}
	step := func(at time.Duration) int { return int(max(0, at-traces[0].intended) / backlogStep) }
	backlog := make([]int, step(traces[len(traces)-1].intended)+1)
	for i := range traces {
		t := &traces[i]
		backlog[step(t.intended)]++
		if t.decided > 0 && step(t.decided) < len(backlog) {
			backlog[step(t.decided)]--
		}
	}
	for i := 1; i < len(backlog); i++ {
		backlog[i] += backlog[i-1]
	}
	return backlog
}

func highest(counts []int) (most int) {
	for _, count := range counts {
		most = max(most, count)
	}
	return most
}

func sum(counts []int) (total int) {
	for _, count := range counts {
		total += count
	}
	return total
}

// ExcuseLag leaves out of the generator's lag the pods that were waiting to be sent from the
// fault's start until its recovery. Their latency stays. It comes after Recoveries and before Fill.
func (l *Ledger) ExcuseLag(f result.Fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	traces := l.traces[l.storm.Warmup():]
	for i := range traces {
		t := &traces[i]
		if (t.sent-traces[0].intended).Seconds() >= f.Start && (t.intended-traces[0].intended).Seconds()-f.End <= *f.RecoverySeconds {
			t.sent = 0
		}
	}
}
