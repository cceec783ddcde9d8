package runner

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/apiext"
)

// FuzzRefusals holds that any text is safe to read, and that comments and other series change no count.
func FuzzRefusals(f *testing.F) {
	series := apiext.RefusedMetric + "{" + apiext.CauseLabel + `="full"}`
	f.Add(series+" x", uint32(12_000_000))
	f.Fuzz(func(t *testing.T, text string, count uint32) {
		_, _ = parseRefusals(text)
		metrics := fmt.Sprintf("# HELP %s\nother_%[1]s\n%s %v\n", strings.ReplaceAll(text, "\n", " "), series, float64(count))
		if got, err := parseRefusals(metrics); err != nil || len(got.byCause) != 1 || got.byCause["full"] != int(count) {
			t.Errorf("%q reads as %+v, %v", metrics, got, err)
		}
	})
}
