package metric

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Op compares a figure with a limit.
type Op string

// The comparisons of a requirement.
const (
	Below   Op = "<"
	AtMost  Op = "<="
	Above   Op = ">"
	AtLeast Op = ">="
	Exactly Op = "="
)

var spellings = map[string]Op{"<": Below, "<=": AtMost, "≤": AtMost, ">": Above, ">=": AtLeast, "≥": AtLeast, "=": Exactly, "==": Exactly}

var comparison = regexp.MustCompile(`^([^<>=≤≥!]*)([<>=≤≥!]+)(.*)$`)

// Requirement is a limit on a metric, such as p99<50ms.
type Requirement struct {
	Metric Metric
	Op     Op
	// Limit is in the metric's Unit.
	Limit float64

	written string
}

// Parse reads a requirement. Its error quotes the text and gives the cure.
func Parse(text string) (Requirement, error) {
	r, err := parse(strings.Join(strings.Fields(text), " "))
	if err != nil {
		return Requirement{}, fmt.Errorf("%q: %w", text, err)
	}
	return r, nil
}

func parse(text string) (r Requirement, err error) {
	parts := comparison.FindStringSubmatch(text)
	if parts == nil || parts[1] == "" {
		return r, errors.New("write a figure, a comparison and a limit, as in p99<50ms; a shell needs quotes around them")
	}
	name := strings.TrimSpace(parts[1])
	if name == "p99.9" {
		name = "p999"
	}
	if r.Metric, err = Lookup(name); err != nil {
		return r, err
	}
	if r.Op = spellings[parts[2]]; r.Op == "" {
		return r, fmt.Errorf("%s is not a comparison: use <, <=, > or >=", parts[2])
	}
	limit := strings.TrimSpace(parts[3])
	if r.Limit, err = r.Metric.Unit.parse(limit); err != nil {
		return r, err
	}
	r.written = strings.ReplaceAll(limit, " ", "")
	return r, r.checkDirection()
}

// checkDirection refuses what only a worse scheduler could meet, and = on figures that are never exact.
func (r Requirement) checkDirection() error {
	wanted := AtMost
	if r.Metric.HigherIsBetter {
		wanted = AtLeast
	}
	switch counted := r.Metric.Kind == Outcome && r.Metric.Unit == Count; {
	case r.Op == Exactly && !counted:
		return fmt.Errorf("%s is a measurement, so compare it with %s", r.Metric.Name, wanted)
	case counted || r.Metric.EitherWay || r.Op[0] == wanted[0]:
		return nil
	case r.Metric.HigherIsBetter:
		return fmt.Errorf("a higher %s is better, so use > or >=", r.Metric.Name)
	}
	return fmt.Errorf("a lower %s is better, so use < or <=", r.Metric.Name)
}

// MetBy compares a value with the limit. Whether to trust the value is for the caller to check.
func (r Requirement) MetBy(value float64) bool {
	switch r.Op {
	case Below:
		return value < r.Limit
	case AtMost:
		return value <= r.Limit
	case Above:
		return value > r.Limit
	case AtLeast:
		return value >= r.Limit
	default:
		return value == r.Limit
	}
}

// String writes what Parse reads, without spaces.
func (r Requirement) String() string { return r.Metric.Name + string(r.Op) + r.written }
