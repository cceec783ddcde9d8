package metric

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Unit is what a metric's values are in.
type Unit string

// A Share runs from 0 to 1, and users write it as a percentage.
const (
	Milliseconds Unit = "ms"
	PerSecond    Unit = "pods/s"
	Share        Unit = "share"
	Count        Unit = "count"
)

// scale takes a written number to its Unit. Dividing keeps 7% exactly 0.07.
type scale struct{ times, over float64 }

var suffixes = map[Unit]map[string]scale{
	Milliseconds: {"ns": {1, 1e6}, "us": {1, 1e3}, "µs": {1, 1e3}, "μs": {1, 1e3}, "ms": {1, 1}, "s": {1e3, 1}, "m": {60e3, 1}, "min": {60e3, 1}},
	PerSecond:    {"": {1, 1}, "/s": {1, 1}, "pods/s": {1, 1}},
	Share:        {"%": {1, 100}},
	Count:        {"": {1, 1}},
}

var quantity = regexp.MustCompile(`^((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(.*)$`)

// parse reads a limit such as 50ms, 0.5 s, 2% or 1000.
func (u Unit) parse(text string) (float64, error) {
	parts := quantity.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf("the limit must be a number of 0 or more, such as %s", u.example("50"))
	}
	written, suffix := parts[1], parts[2]
	number, err := strconv.ParseFloat(written, 64)
	s, known := suffixes[u][suffix]
	switch {
	case known && (err != nil || math.IsInf(number*s.times, 0) || number > 1e15):
		return 0, fmt.Errorf("%s is too large", written)
	case known && u == Share && number > 100:
		return 0, fmt.Errorf("%s%% is more than the whole: give 0%% to 100%%", written)
	case known:
		return number * s.times / s.over, nil
	case suffix == "" && number == 0:
		return 0, nil
	case suffix == "":
		return 0, fmt.Errorf("%s lacks a unit: write %s", written, u.example(written))
	case strings.ContainsAny(suffix, "<>"):
		return 0, fmt.Errorf("it holds several comparisons: give each on its own")
	case strings.HasPrefix(suffix, ","):
		return 0, fmt.Errorf("write numbers without commas, as in 1000 or 0.5")
	}
	return 0, fmt.Errorf("%q is not a unit of this figure: write %s", suffix, u.example(written))
}

func (u Unit) example(number string) string {
	switch u {
	case Milliseconds:
		return number + "ms or " + number + "s"
	case Share:
		return number + "%"
	default:
		return number
	}
}
