package apiext

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// maxSpan keeps the longest exponential draw within a time.Duration.
const maxSpan = 365 * 24 * time.Hour

// Span is a length of time that may differ from pod to pod. It is written as
// 30s, as a uniform range 10s..1m, or as an exponential's mean exp(30s).
type Span struct {
	least, most time.Duration
	exponential bool
}

// ParseSpan reads any of the three forms.
func ParseSpan(text string) (s Span, err error) {
	least, most, isRange := strings.Cut(text, "..")
	if !isRange {
		if mean, found := strings.CutPrefix(text, "exp("); found && strings.HasSuffix(mean, ")") {
			least, s.exponential = strings.TrimSuffix(mean, ")"), true
		}
		most = least
	}
	var leastErr, mostErr error
	s.least, leastErr = time.ParseDuration(strings.TrimSpace(least))
	s.most, mostErr = time.ParseDuration(strings.TrimSpace(most))
	switch {
	case leastErr != nil || mostErr != nil:
		return Span{}, fmt.Errorf("%.40q is not a length of time: give one such as 30s, a range such as 10s..1m, or an exponential mean such as exp(30s)", text)
	case s.least > s.most:
		return Span{}, fmt.Errorf("%.40q ends before it begins: put the shorter time first", text)
	case s.least < 0 || s.most > maxSpan:
		return Span{}, fmt.Errorf("%.40q is out of range: give 0s to %.0fh", text, maxSpan.Hours())
	}
	return s, nil
}

// Quantile is the length that a share of the pods, from 0 to below 1, stay under.
func (s Span) Quantile(share float64) time.Duration {
	if s.exponential {
		return time.Duration(-math.Log1p(-share) * float64(s.least))
	}
	return s.least + time.Duration(share*float64(s.most-s.least))
}

// Mean is the average length.
func (s Span) Mean() time.Duration { return (s.least + s.most) / 2 }
