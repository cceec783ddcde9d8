package apiext

import (
	"fmt"
	"testing"
)

// FuzzSpan holds that a span's draws are ordered and never negative, and that its bounds read back.
func FuzzSpan(f *testing.F) {
	for _, seed := range []string{"30s", "10s..1m", "exp(8760h)", "1.5s ...5m", "exp(-1s)", "1s..", "0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := ParseSpan(text)
		if err != nil {
			return
		}
		if low, middle, high := s.Quantile(0), s.Quantile(0.5), s.Quantile(1-1e-16); low < 0 || middle < low || high < middle {
			t.Errorf("the draws are %v, %v and %v", low, middle, high)
		}
		written := fmt.Sprintf("%v..%v", s.least, s.most)
		if s.exponential {
			written = fmt.Sprintf("exp(%v)", s.least)
		}
		if again, err := ParseSpan(written); err != nil || again != s {
			t.Errorf("%s reads as %+v, %v", written, again, err)
		}
	})
}

// FuzzStamps holds that stamps survive their annotation, and that whatever is read from any text does too.
func FuzzStamps(f *testing.F) {
	f.Add("1,,z,-2", int64(1700000000000000), int64(-1))
	f.Fuzz(func(t *testing.T, text string, a, b int64) {
		for _, s := range []Stamps{ParseStamps(text), {a, b, a + 1, b + 1, a + 2, b + 2}} {
			if again := ParseStamps(s.String()); again != s {
				t.Errorf("%s became %s", s, again)
			}
		}
	})
}

// FuzzBehavior holds that an annotation is either reported and without effect, or within its range.
func FuzzBehavior(f *testing.F) {
	f.Add("exp(3s)", "0.5", "true")
	f.Add("3", "NaN", "yes")
	f.Fuzz(func(t *testing.T, lifetime, share, running string) {
		b, bad := BehaviorOf(map[string]string{LifetimeAnnotation: lifetime, FailShareAnnotation: share, AlreadyRunningAnnotation: running})
		reported := map[string]bool{}
		for _, annotation := range bad {
			reported[annotation.Key] = true
		}
		inRange := b.FailShare >= 0 && b.FailShare <= 1
		if !inRange || reported[LifetimeAnnotation] != (b.Lifetime == nil) || reported[FailShareAnnotation] && b.FailShare != 0 || b.AlreadyRunning != (running == "true") {
			t.Errorf("got %+v and %v", b, bad)
		}
	})
}
