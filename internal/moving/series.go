package moving

import (
	"math"
	"time"
)

// never is the time of what has not happened.
const never = time.Duration(math.MaxInt64)

// series is a value over time, on the clock.
type series[T comparable] []sample[T]

type sample[T comparable] struct {
	at    time.Duration
	value T
}

func (s *series[T]) add(at time.Duration, value T) {
	if n := len(*s); n == 0 || (*s)[n-1].value != value {
		*s = append(*s, sample[T]{at, value})
	}
}

// since returns the value at origin and the changes after it, with times that count from there.
func (s series[T]) since(origin time.Duration) series[T] {
	cut := series[T]{{}}
	for _, one := range s {
		if one.at <= origin {
			cut[0].value = one.value
		} else {
			cut.add(one.at-origin, one.value)
		}
	}
	return cut
}

// thinned keeps the first sample, and of those that share a slice of span the worst and the last.
func (s series[T]) thinned(span time.Duration, worse func(a, b T) bool) series[T] {
	const parts = 200
	width := max(span/parts, time.Millisecond)
	kept := series[T]{s[0]}
	for rest := s[1:]; len(rest) > 0; {
		worst, count := rest[0], 1
		for ; count < len(rest) && rest[count].at/width == rest[0].at/width; count++ {
			if worse(rest[count].value, worst.value) {
				worst = rest[count]
			}
		}
		kept.add(worst.at, worst.value)
		kept.add(rest[count-1].at, rest[count-1].value)
		rest = rest[count:]
	}
	return kept
}
