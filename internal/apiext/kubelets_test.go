package apiext

import (
	"math"
	"strings"
	"testing"
	"time"
)

func TestSpans(t *testing.T) {
	for text, median := range map[string]time.Duration{"0s": 0, "30s": 30 * time.Second, "10s .. 1m": 35 * time.Second, "1.5s..2.5s": 2 * time.Second, "exp(10s)": 6931 * time.Millisecond, "exp(0s)": 0} {
		span, err := ParseSpan(text)
		if got := span.Quantile(0.5).Round(time.Millisecond); err != nil || got != median {
			t.Errorf("%s has the median %v (%v), want %v", text, got, err, median)
		}
		for _, limit := range []float64{1, 20, 1000} {
			const steps = 10_000
			var mean float64
			for i := range steps {
				mean += min(limit, span.Quantile((float64(i)+0.5)/steps).Seconds()) / steps
			}
			if got := span.MeanUpTo(limit); !(math.Abs(got-mean) < 0.01) {
				t.Errorf("%s up to %v s has the mean %v, but its draws have %v", text, limit, got, mean)
			}
		}
	}
	if longest, err := ParseSpan("exp(8760h)"); err != nil || longest.Quantile(math.Nextafter(1, 0)) < maxSpan {
		t.Errorf("the longest draw overflows (%v)", err)
	}
}

func TestABadAnnotationIsNamedAndCountsAsAbsent(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{LifetimeAnnotation, "", "not a length of time"},
		{LifetimeAnnotation, "30", "not a length of time"},
		{LifetimeAnnotation, "exp(1s", "not a length of time"},
		{LifetimeAnnotation, "1s..", "not a length of time"},
		{LifetimeAnnotation, strings.Repeat("x", 5000), "not a length of time"},
		{StartTimeAnnotation, "-1s", "out of range"},
		{StartTimeAnnotation, "exp(9000h)", "out of range"},
		{StopTimeAnnotation, "2s..1s", "shorter time first"},
		{FailShareAnnotation, "5%", "give 0 to 1"},
		{FailShareAnnotation, "NaN", "give 0 to 1"},
		{FailShareAnnotation, "1.1", "give 0 to 1"},
		{AlreadyRunningAnnotation, "yes", "neither true nor false"},
	} {
		behavior, bad := BehaviorOf(map[string]string{c.key: c.value})
		if behavior != (Behavior{}) || len(bad) != 1 || bad[0].Key != c.key || !strings.Contains(bad[0].Err.Error(), c.want) || len(bad[0].Err.Error()) > 200 {
			t.Errorf("%s: %.50q gives %+v and %v", c.key, c.value, behavior, bad)
		}
	}
}
