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

// MeanUpTo is the average length, if none counts for more than limit. Both are in seconds.
// Times a rate of arrivals, that is the pods alive after limit seconds.
func (s Span) MeanUpTo(limit float64) float64 {
	least, most := s.least.Seconds(), s.most.Seconds()
	switch {
	case s.exponential && least > 0:
		return -least * math.Expm1(-limit/least)
	case limit <= least:
		return limit
	case limit >= most:
		return (least + most) / 2
	}
	return limit - (limit-least)*(limit-least)/(2*(most-least))
}
