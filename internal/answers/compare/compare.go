package compare

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Risk bounds the chance of a false regression, and that of a false pass, over all checks together.
const Risk = 0.01

// Verdict is the answer of one check or of all.
type Verdict string

// A Pass excludes a change for the worse of the tolerance, and a Regression lies wholly beyond it.
const (
	Pass         Verdict = "pass"
	Regression   Verdict = "regression"
	Inconclusive Verdict = "inconclusive"
)

// Result is the answer with its evidence.
type Result struct {
	Verdict   Verdict `json:"verdict"`
	Base      string  `json:"base"`
	New       string  `json:"new"`
	Tolerance float64 `json:"tolerance"`
	Paired    bool    `json:"paired"`
	Checks    []Check `json:"checks"`
	// Faults name damaged and stray cells, any of which rules out a pass.
	Faults []string `json:"faults"`
	// Differences are those of the machines and versions.
	Differences []string `json:"differences"`
	Warnings    []string `json:"warnings"`
	// ClientLimited says that a side ran at its client's limit, so that its speed tells nothing of the rest of it.
	ClientLimited bool `json:"clientLimited"`
}

// Check compares one figure at one setting.
type Check struct {
	Settings result.Pairing `json:"settings"`
	Metric   metric.Metric  `json:"-"`
	Figure   string         `json:"figure"`
	Verdict  Verdict        `json:"verdict"`
	// BaseValues and NewValues are what the verdict rests on. In a paired check they line up.
	BaseValues []float64 `json:"baseValues"`
	NewValues  []float64 `json:"newValues"`
	// Change is new/base - 1, of geometric means. It is nil without values, and its bounds with too few.
	Change *float64 `json:"change"`
	Low    *float64 `json:"low"`
	High   *float64 `json:"high"`
	// Needed is about how many pairs, or repeats a side, would decide. It is 0 if decided, or if no number would.
	Needed int `json:"needed,omitempty"`
	// Why says what spoils the check, however many repeats follow.
	Why string `json:"why,omitempty"`
}

// Open says that more repeats might decide the check.
func (c Check) Open() bool { return c.Verdict == Inconclusive && c.Why == "" }

// Label names the setting, and the scheduler behind the figures.
func (c Check) Label() string {
	label := func(p sweep.Point, side string) []string {
		// A side's name on an axis says nothing new.
		if p.Scheduler = strings.TrimPrefix(p.Scheduler, side+"-"); p.Config == side {
			p.Config = ""
		}
		facts := strings.Split(p.Label(), ", ")
		if p.Scheduler == sweep.Schedworker {
			facts = slices.Insert(facts, 3, p.Scheduler)
		}
		return facts
	}
	base, next := label(c.Settings.Base, "base"), label(c.Settings.New, "new")
	if len(base) != len(next) {
		return strings.Join(base, ", ") + " → " + strings.Join(next, ", ")
	}
	for i := range base {
		if base[i] != next[i] {
			base[i] += " → " + next[i]
		}
	}
	return strings.Join(base, ", ")
}

// Question is what to compare, and how strictly.
type Question struct {
	Tolerance float64
	// Figures is empty for pods/s at rate max and p99 at a fixed rate.
	Figures []string
}

// ParseTolerance reads a percentage such as 10%.
func ParseTolerance(text string) (float64, error) {
	number, isPercentage := strings.CutSuffix(strings.TrimSpace(text), "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if !isPercentage || err != nil || !tolerable(percent/100) {
		return 0, fmt.Errorf("%q is not a tolerance: give a percentage above 0%% and below 100%%, such as 10%%", text)
	}
	return percent / 100, nil
}

func tolerable(share float64) bool { return share > 0 && share < 1 }

// checks lists what the question asks of the pairings, each still without values.
func (q Question) checks(pairings []result.Pairing) (checks []Check, err error) {
	if !tolerable(q.Tolerance) || len(pairings) == 0 {
		return nil, errors.New("the comparison lacks its tolerance or its settings")
	}
	add := func(p result.Pairing, m metric.Metric) {
		checks = append(checks, Check{Settings: p, Metric: m, Figure: m.Name, Verdict: Inconclusive, BaseValues: []float64{}, NewValues: []float64{}})
	}
	if len(q.Figures) == 0 {
		for _, p := range pairings {
			add(p, map[bool]metric.Metric{true: metric.PodsPerSecond, false: metric.P99}[p.Base.Rate == sweep.Max])
		}
	}
	for i, name := range q.Figures {
		if slices.Contains(q.Figures[:i], name) {
			continue
		}
		m, err := metric.Lookup(name)
		if err != nil {
			return nil, fmt.Errorf("--figure: %w", err)
		}
		if m.EitherWay {
			return nil, fmt.Errorf("--figure: %s has no worse direction, since spreading and bin-packing want opposites: check it with report gate", name)
		}
		before := len(checks)
		for _, p := range pairings {
			if m.Applies(p.Base) && (m.Kind != metric.Throughput || p.Base.Rate == sweep.Max) {
				add(p, m)
			}
		}
		if len(checks) == before && m.Kind == metric.Throughput {
			return nil, fmt.Errorf("--figure: %s needs rate max, since a fixed rate caps it on both sides", name)
		}
		if len(checks) == before {
			return nil, fmt.Errorf("--figure: %s needs a fixed rate, since at rate max latency measures only the backlog", name)
		}
	}
	return checks, nil
}

// Limit is the change at which a figure has become worse by the tolerance.
func (r Result) Limit(c Check) float64 {
	if c.Metric.HigherIsBetter {
		return -r.Tolerance
	}
	return r.Tolerance
}

// risk is each check's share.
func (r Result) risk() float64 { return Risk / float64(len(r.Checks)) }

// Count is the number of checks with that verdict.
func (r Result) Count(v Verdict) (n int) {
	for _, c := range r.Checks {
		if c.Verdict == v {
			n++
		}
	}
	return n
}

func newResult(q Question, checks []Check) Result {
	return Result{Tolerance: q.Tolerance, Checks: checks, Faults: []string{}, Differences: []string{}, Warnings: []string{}}
}

// conclude also takes in what is wrong with the folders.
func (r *Result) conclude(folders ...*result.Folder) {
	for _, f := range folders {
		for _, problem := range f.Problems {
			r.Faults = append(r.Faults, problem.Error())
		}
		r.warnOfLimits(f.Cells)
	}
	switch {
	case r.Count(Regression) > 0:
		r.Verdict = Regression
	case r.Count(Inconclusive) > 0 || len(r.Faults) > 0:
		r.Verdict = Inconclusive
	default:
		r.Verdict = Pass
	}
}

func (r *Result) warnOfLimits(cells []result.Cell) {
	for _, c := range cells {
		if allowance := c.BindingLimit(); allowance == 0 || c.PodsPerSecond < allowance/2 {
			continue
		}
		r.ClientLimited = r.ClientLimited || c.Bottleneck != nil && c.Bottleneck.Limit == result.LimitClient
		warning := fmt.Sprintf("%s has a client limit of %v requests a second, which can set its rate and hide any other change: lift it with clientConnection.qps: -1, or also compare --figure schedulerCpuPerPod",
			strings.TrimSpace(c.Scheduler+" "+c.Config), c.ClientQPS)
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
}

// Typical is the geometric mean of one side's values.
func Typical(values []float64) float64 {
	product := 1.0
	for _, v := range values {
		product *= math.Pow(v, 1/float64(len(values)))
	}
	return product
}
