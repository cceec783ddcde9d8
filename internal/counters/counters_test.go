package counters

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/apiext"
)

// FuzzRefusals holds that any text is safe to read, and that comments and other series change no count.
func FuzzRefusals(f *testing.F) {
	series := apiext.RefusedMetric + "{" + apiext.CauseLabel + `="full"}`
	f.Add(series+" x", uint32(12_000_000))
	f.Fuzz(func(t *testing.T, text string, count uint32) {
		_, _ = parse(text)
		metrics := fmt.Sprintf("# HELP %s\nother_%[1]s\n%s %v\n", strings.ReplaceAll(text, "\n", " "), series, float64(count))
		if got, err := parse(metrics); err != nil || len(got.refusals()) != 1 || got.refusals()["full"] != int(count) {
			t.Errorf("%q reads as %+v, %v", metrics, got, err)
		}
	})
}

func TestRefusalsAreCountedSinceTheFirstReadingOrARestart(t *testing.T) {
	read := func(started, spread string) Reading {
		r, err := parse("process_start_time_seconds " + started + "\n" +
			`fakeapi_bindings_refused_total{cause="ports"} 2` + "\n" + `fakeapi_bindings_refused_total{cause="spread"} ` + spread + "\n")
		if err != nil {
			t.Fatal(err)
		}
		return r
	}
	before := read("1.5e+09", "5")
	if got, restarted := read("1.5e+09", "1e+06").RefusalsSince(before); restarted || !maps.Equal(got, map[string]int{"spread": 999_995}) {
		t.Errorf("got %v, restarted %v", got, restarted)
	}
	if got, restarted := read("1.6e+09", "7").RefusalsSince(before); !restarted || !maps.Equal(got, map[string]int{"ports": 2, "spread": 7}) {
		t.Errorf("after a restart, got %v, restarted %v", got, restarted)
	}
	if _, err := parse("go_goroutines 7\n"); err == nil {
		t.Error("metrics without the counter pass for no conflicts")
	}
}
