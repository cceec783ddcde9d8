package measure

import (
	"fmt"
	"time"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
)

// maxDepartureLag is the p99 past which the cluster was fuller than the profile asks for.
const maxDepartureLag = 500 * time.Millisecond

// churn decides who leaves: for each measured pod that binds, the oldest of its workload.
type churn struct {
	storm  *scenario.Storm
	outage time.Duration
	lines  map[*scenario.Workload]*line
	// due are the pods to remove, in order, and lags how long the earlier ones took to go.
	due  []departure
	lags []time.Duration
}

// line is the pods of a workload that may leave, oldest first.
type line struct {
	pods []apiext.PodName
	// owed counts the departures that wait for a pod to start.
	owed int
}

type departure struct {
	pod   apiext.PodName
	since time.Duration
}

// Churn has the ledger name pods to leave, which may be later by outage. It must come before the first offer.
func (l *Ledger) Churn(s *scenario.Scenario, outage time.Duration) {
	c := &churn{storm: s.Storm, outage: outage, lines: map[*scenario.Workload]*line{}, lags: make([]time.Duration, 0, s.Storm.Len())}
	for workload, pods := range s.Filling {
		waiting := c.lineOf(workload)
		for _, pod := range pods {
			waiting.pods = append(waiting.pods, apiext.PodName{Namespace: pod.Namespace, Name: pod.Name})
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.churn = c
}

func (c *churn) lineOf(workload *scenario.Workload) *line {
	if c.lines[workload] == nil {
		c.lines[workload] = &line{}
	}
	return c.lines[workload]
}

// see takes a bound pod before its trace does. One that is still starting may not leave, or it would count as never started.
func (c *churn) see(slot int, t *trace, s sighting, at time.Duration) {
	waiting, first := c.lineOf(c.storm.Workload(slot)), t.state != bound
	if first && slot >= c.storm.Warmup() {
		waiting.owed++
	}
	if s.life != starting && (first || t.life == starting) {
		waiting.pods = append(waiting.pods, apiext.PodName{Namespace: s.namespace, Name: s.name})
	}
	for ; waiting.owed > 0 && len(waiting.pods) > 0; waiting.owed-- {
		c.due, waiting.pods = append(c.due, departure{waiting.pods[0], at}), waiting.pods[1:]
	}
}

// Leaving returns the first pods that are due to leave, up to limit. It serves one caller, who then calls Left.
func (l *Ledger) Leaving(limit int) []apiext.PodName {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.churn == nil {
		return nil
	}
	pods := make([]apiext.PodName, min(limit, len(l.churn.due)))
	for i := range pods {
		pods[i] = l.churn.due[i].pod
	}
	return pods
}

// Left records that the first count of those pods are gone.
func (l *Ledger) Left(count int) {
	now := l.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, d := range l.churn.due[:count] {
		l.churn.lags = append(l.churn.lags, max(0, now-d.since))
	}
	l.churn.due = l.churn.due[count:]
}

func (f *figures) departures() {
	c := f.ledger.churn
	if c == nil || len(c.lags) == 0 {
		return
	}
	h := f.histogram(result.DepartureLag)
	for _, lag := range c.lags {
		f.record(h, lag)
	}
	limit := maxDepartureLag + c.outage
	f.cell.DepartureLagMs = result.Summarize(h, 0)
	if lag := f.cell.DepartureLagMs; lag != nil && lag.P99 > 1000*limit.Seconds() {
		f.cell.InvalidBecause = append(f.cell.InvalidBecause, fmt.Sprintf(
			"departures fell behind, so fullness did not hold: their p99 lag is %.0f ms, and the limit is %v; lower the rate or free some CPU", lag.P99, limit))
	}
}
