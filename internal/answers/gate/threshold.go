package gate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Threshold is a requirement and the settings it is aimed at, as in: p99<50ms where nodes<=2000 and rate=1000.
type Threshold struct {
	metric.Requirement
	where []condition
}

var (
	whereWord = regexp.MustCompile(`(?i)\s+where(\s+|$)`)
	andWord   = regexp.MustCompile(`(?i)\s+and\s+`)
)

// Parse reads a threshold. Its error quotes the text and gives the cure.
func Parse(text string) (Threshold, error) {
	parts := whereWord.Split(text, 2)
	requirement, err := metric.Parse(parts[0])
	if err != nil || len(parts) == 1 {
		return Threshold{Requirement: requirement}, err
	}
	t := Threshold{Requirement: requirement}
	for _, written := range andWord.Split(parts[1], -1) {
		c, err := parseCondition(strings.TrimSpace(written))
		if err != nil {
			return Threshold{}, fmt.Errorf("%q: %w", text, err)
		}
		t.where = append(t.where, c)
	}
	return t, nil
}

// String writes what Parse reads.
func (t Threshold) String() string {
	text, word := t.Requirement.String(), " where "
	for _, c := range t.where {
		text, word = text+word+c.String(), " and "
	}
	return text
}

func (t Threshold) aimsAt(p sweep.Point) bool {
	return !slices.ContainsFunc(t.where, func(c condition) bool { return !c.holds(p) })
}

// unmatched names a value that the threshold lists and none of points has, or is empty.
func (t Threshold) unmatched(points []sweep.Point) string {
	for _, c := range t.where {
		for _, value := range c.values {
			if one := (condition{c.axis, c.op, []string{value}}); !slices.ContainsFunc(points, one.holds) {
				return one.String()
			}
		}
	}
	return ""
}
