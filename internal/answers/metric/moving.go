package metric

import "github.com/podstorm/podstorm/internal/result"

// The figures of a moving cluster that code names.
var (
	RescheduleMax      = disruption("rescheduleMax", "the longest time to reschedule", Milliseconds, rescheduled(func(l *result.Latency) float64 { return l.Max }))
	LowestAvailability = disruption("lowestAvailability", "the lowest availability", Share, lowestAvailability).higherIsBetter()
)

var moving = []Metric{
	disruption("rescheduleP50", "the median time to reschedule", Milliseconds, rescheduled(func(l *result.Latency) float64 { return l.P50 })),
	RescheduleMax,
	LowestAvailability,
	disruption("blockedDrains", "blocked drains", Count, func(m *result.Moving) (float64, bool) { return float64(len(m.BlockedDrains)), true }),
	disruption("abandonedDrains", "abandoned drains", Count, func(m *result.Moving) (float64, bool) { return float64(m.GivenUp()), true }),
	disruption("finalSkew", "the final skew", Count, finalSkew),
	ofMoving("nodeHours", "node-hours", Cost, Count, func(m *result.Moving) (float64, bool) { return m.NodeHours, true }),
	ofMoving("timePending", "time Pending", Cost, Milliseconds, func(m *result.Moving) (float64, bool) { return 1000 * m.PendingSeconds, true }),
}

type movingFigure func(*result.Moving) (float64, bool)

func ofMoving(name, label string, kind Kind, unit Unit, figure movingFigure) Metric {
	value := func(c result.Cell) (float64, bool) {
		if c.Moving == nil || c.Moving.Seconds == 0 {
			return 0, false
		}
		return figure(c.Moving)
	}
	return Metric{Name: name, Label: label, Kind: kind, Unit: unit, value: value, combined: meanOfRepeats(value)}
}

// disruption combines as the worst repeat, since a mean would hide the one in which a pod never came back.
func disruption(name, label string, unit Unit, figure movingFigure) Metric {
	m := ofMoving(name, label, Outcome, unit, figure)
	m.worstRepeat = true
	return m
}

func rescheduled(pick func(*result.Latency) float64) movingFigure {
	return func(m *result.Moving) (float64, bool) {
		if m.Rescheduling == nil || m.Rescheduling.BoundMs == nil {
			return 0, false
		}
		return pick(m.Rescheduling.BoundMs), true
	}
}

func lowestAvailability(m *result.Moving) (float64, bool) {
	if len(m.Deployments) == 0 {
		return 0, false
	}
	return m.LeastAvailable()[0].Lowest.Share(), true
}

func finalSkew(m *result.Moving) (skew float64, measured bool) {
	for _, spread := range m.MostSkewed() {
		skew, measured = max(skew, float64(spread.End)), true
	}
	return skew, measured
}

// Worst returns the cell with the worst value, among those that have one.
func (m Metric) Worst(cells []result.Cell) (worst result.Cell, value float64, found bool) {
	for _, c := range cells {
		if v, measured := m.value(c); measured && (!found || v != value && (v < value) == m.HigherIsBetter) {
			worst, value, found = c, v, true
		}
	}
	return worst, value, found
}
