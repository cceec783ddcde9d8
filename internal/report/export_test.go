package report

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
)

func TestJUnitCarriesTheVerdictOfAComparison(t *testing.T) {
	for _, test := range []struct {
		pairs   int
		newRate float64
		want    string
	}{
		{10, 1000, `failures="0" errors="0"`},
		{10, 500, `failures="1" errors="0"`},
		{1, 1000, `failures="0" errors="1"`},
	} {
		run := resulttest.Sweep{Schedulers: []string{"base", "new"}, Repeats: test.pairs}.Run()
		base, next := run.Planned[0], run.Planned[0]
		next.Scheduler = "new"
		run.Comparison = &result.Comparison{Tolerance: 0.1, Pairings: []result.Pairing{{Base: base, New: next}}}
		f := resulttest.Folder(t, run, func(s *resulttest.Sample) {
			s.SetPodsPerSecond(map[string]float64{"base": 1000, "new": test.newRate + float64(s.Repeat)}[s.Scheduler])
		})
		if _, stdout, _ := execute(t, "export", f.Dir, "--format", "junit"); !strings.Contains(stdout, `.comparison" tests="1" `+test.want) {
			t.Errorf("%+v: got %s", test, stdout)
		}
	}
}
