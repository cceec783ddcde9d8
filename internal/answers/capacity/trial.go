package capacity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/result"
)

// Outcome is what became of a trial.
type Outcome string

// A Void trial did not hold, but says nothing against the scheduler: it was invalid, or the harness gave out.
const (
	Held   Outcome = "held"
	Missed Outcome = "missed"
	Void   Outcome = "void"
)

// Trial is a cell at a fixed rate, judged.
type Trial struct {
	Rate    float64 `json:"rate"`
	Outcome Outcome `json:"outcome"`
	// LatencyMs is the objective's figure, and nil in an invalid cell.
	LatencyMs *float64 `json:"latencyMs,omitempty"`
	// Why explains any outcome but Held.
	Why   string       `json:"why,omitempty"`
	Limit result.Limit `json:"limit,omitempty"`

	// achieved is the rate that a saturated trial bound pods at, or 0.
	achieved float64
}

// ParseObjective reads a limit on a latency.
func ParseObjective(text string) (metric.Requirement, error) {
	objective, err := metric.Parse(text)
	if err == nil && objective.Metric.Kind != metric.Latency {
		err = fmt.Errorf("%q: %s is not a latency: limit a percentile, as in p99<100ms", text, objective.Metric.Name)
	}
	return objective, err
}

// OnFakeAPI says that no real control plane took part in the run.
func OnFakeAPI(run result.Run) bool { return run.APIServer == nil || run.APIServer.Kind == "fakeapi" }

// judge takes the most pods a second that the client allows.
func judge(c result.Cell, objective metric.Requirement, allowed float64, onFakeAPI bool) Trial {
	t := Trial{Rate: float64(c.Rate), Outcome: Missed}
	if c.Bottleneck != nil && c.Bottleneck.Limit != result.LimitNone {
		t.Limit = c.Bottleneck.Limit
	}
	reading := objective.Metric.OfCell(c)
	if reading.HasValue() {
		t.LatencyMs = &reading.Value
	}
	spoilt := slices.IndexFunc(c.InvalidBecause, func(reason string) bool { return !strings.HasPrefix(reason, result.Undrained) })
	switch {
	case spoilt >= 0:
		t.Outcome, t.Why = Void, c.InvalidBecause[spoilt]
		return t
	case t.Rate > allowed:
		// A short trial can live off the client's burst.
		t.Limit, t.Why = result.LimitClient, "the rate is above the client's limit"
	case !c.Valid || c.Saturated:
		t.Why, t.achieved = "the backlog grew", c.PodsPerSecond
	case metric.Unbound(c) > 0:
		t.Why = "pods were left unbound"
	case reading.State != metric.Trusted:
		t.Outcome, t.Why = Void, reading.Why
		return t
	case !objective.MetBy(reading.Value):
		t.Why = objective.Metric.Label + " was too high"
	default:
		t.Outcome, t.Limit = Held, ""
		return t
	}
	if isHarness(t.Limit, onFakeAPI) {
		t.Outcome, t.Why = Void, c.Bottleneck.Evidence
	}
	return t
}

func clientLimit(c result.Cell) float64 { return cmp.Or(c.BindingLimit(), unbounded) }

func isHarness(limit result.Limit, onFakeAPI bool) bool {
	switch limit {
	case result.LimitGenerator, result.LimitBus, result.LimitCPU:
		return true
	case result.LimitAPI, result.LimitEtcd:
		return onFakeAPI
	default:
		return false
	}
}
