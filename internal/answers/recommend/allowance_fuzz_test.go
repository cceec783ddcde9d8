package recommend

import (
	"math"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/answers/metric"
)

// FuzzAllowance holds that an allowance is on a figure of quality, unlimited only if it says none, and reads back as shown.
func FuzzAllowance(f *testing.F) {
	for _, seed := range []string{"scoreLost=1%", " scoreLost = none", "scoreLost=Inf%", "scoreLost<1%", "p99=5%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a, err := ParseAllowance(text)
		if err != nil {
			return
		}
		none := strings.HasSuffix(strings.Join(strings.Fields(text), ""), "=none")
		if a.Metric.Kind != metric.Quality || a.Share < 0 || math.IsNaN(a.Share) || math.IsInf(a.Share, 1) != none {
			t.Fatalf("got %v", a)
		}
		if again, err := ParseAllowance(a.String()); !none && (err != nil || again.Metric.Name != a.Metric.Name || math.Abs(again.Share-a.Share) > 1e-4) {
			t.Errorf("%v became %v, %v", a, again, err)
		}
	})
}
