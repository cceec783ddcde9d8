package metric

import (
	"math"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestRequirementsAreRead(t *testing.T) {
	for _, test := range []struct {
		text, written string
		met, missed   float64
	}{
		{"p99<50ms", "p99<50ms", 49.9, 50},
		{" p99 <= 0.5 s\r\n", "p99<=0.5s", 500, 500.1},
		{"p99.9\u00a0≤\u00a0250µs", "p999<=250µs", 0.25, 0.26},
		{"max<1e15m", "max<1e15m", 1e9, result.Never},
		{"podsPerSecond>=1000", "podsPerSecond>=1000", 1000, 999},
		{"podsPerSecond > 1e3/s", "podsPerSecond>1e3/s", 1001, 1000},
		{"scoreLost<=7%", "scoreLost<=7%", 0.07, 0.071},
		{"nodesUsed>=400", "nodesUsed>=400", 400, 399},
		{"conflicts==0", "conflicts=0", 0, 0.5},
		{"preempted>=1", "preempted>=1", 1, 0},
	} {
		r, err := Parse(test.text)
		if err != nil || r.String() != test.written || !r.MetBy(test.met) || r.MetBy(test.missed) {
			t.Errorf("%q is read as %s %s %v, %v", test.text, r.Metric.Name, r.Op, r.Limit, err)
		}
	}
}

func TestBadRequirementsGetACure(t *testing.T) {
	for text, want := range map[string]string{
		"":                    "as in p99<50ms",
		"p99":                 "quotes",
		"p99<50":              "write 50ms or 50s",
		"p99<":                "must be a number",
		"p99<NaN":             "must be a number",
		"p99<-1ms":            "0 or more",
		"p99<1e999s":          "too large",
		"scoreLost<0.05":      "lacks a unit",
		"scoreLost<101%":      "more than the whole",
		"p99<5%":              "not a unit",
		"p99=<5ms":            "not a comparison",
		"p99>5ms":             "use < or <=",
		"p99=5ms":             "compare it with <=",
		"p99<5ms,p50<1ms":     "each on its own",
		"podsPerSecond<10":    "use > or >=",
		"podsPerSecond>1,000": "without commas",
		"podspersecond>10":    `did you mean "podsPerSecond"`,
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestReadingsSayHowFarToTrustThem(t *testing.T) {
	storm := func(rate sweep.Rate, bound, unschedulable int, edit func(*resulttest.Sample)) result.Cell {
		s := resulttest.Storm(sweep.Point{Scheduler: sweep.Schedworker, Nodes: 100, Workers: 1, Rate: rate}, bound, unschedulable)
		if edit != nil {
			edit(&s)
		}
		return s.Cell
	}
	for i, test := range []struct {
		name string
		cell result.Cell
		want State
	}{
		{"p99", storm(100, 299, 0, nil), Trusted},
		{"p99", storm(100, 298, 0, nil), TooFewSamples},
		{"p50", storm(100, 298, 0, nil), Trusted},
		{"p99", storm(sweep.Max, 500, 0, nil), NotApplicable},
		{"p99", storm(100, 500, 0, func(s *resulttest.Sample) { s.Saturated = true }), Saturated},
		{"podsPerSecond", storm(100, 500, 0, func(s *resulttest.Sample) { s.Invalidate("lost etcd") }), Invalid},
		{"podsPerSecond", storm(sweep.Max, 500, 1, nil), PodsUnbound},
		{"fakeapiCpuPerPod", storm(sweep.Max, 500, 1, nil), PodsUnbound},
		{"cpuPerPod", storm(sweep.Max, 500, 0, nil), Unmeasured}, // It lacks the scheduler's.
		{"unbound", storm(sweep.Max, 500, 1, nil), Trusted},
		{"podsPerSecond", storm(sweep.Max, 500, 1, func(s *resulttest.Sample) { s.Waiting[0].Expected = true }), Trusted},
		{"startupP99", storm(100, 500, 0, nil), Unmeasured},
		{"conflicts", storm(100, 500, 0, func(s *resulttest.Sample) { s.SetConflicts(nil, true) }), Unmeasured},
	} {
		m, err := Lookup(test.name)
		if r := m.OfCell(test.cell); err != nil || r.State != test.want || (r.Why == "") != (test.want == Trusted) {
			t.Errorf("case %d, %s: got %+v, %v, want %s", i, test.name, r, err, test.want)
		}
	}
}

func TestRepeatsCombine(t *testing.T) {
	settings, err := resulttest.Folder(t, resulttest.Sweep{Rates: []sweep.Rate{100}, Repeats: 4}.Run(), func(s *resulttest.Sample) {
		*s = resulttest.Storm(s.Point, []int{100, 100, 200, 100}[s.Repeat], 0)
		s.SetPodsPerSecond([]float64{10, 90, 20, 1000}[s.Repeat])
		s.Counters = &result.Counters{EtcdWrites: new(int64(400))}
		s.Quality = &result.Quality{Choices: &result.Choices{Pods: 10, BestNodeShare: 0.25 * float64(s.Repeat)}}
		s.Preempted = 3 * s.Repeat
		s.Roles = []result.Role{{Name: sweep.Schedworker, CPUSeconds: 0.4}, {Name: "etcd", CPUSeconds: 0.2}}
		if s.Repeat == 3 {
			s.Invalidate("lost etcd")
		}
	}).Settings()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]float64{
		"podsPerSecond": 20, "preempted": 3, "etcdWritesPerPod": 3, "bestNodeShare": 0.25,
		"cpuPerPod": 4.5, "schedulerCpuPerPod": 3, "p99": settings[0].PercentileMs(99),
	} {
		m, _ := Lookup(name)
		if r := m.OfSetting(settings[0]); r.State != Trusted || math.Abs(r.Value-want) > 1e-9 {
			t.Errorf("%s: got %+v, want %v", name, r, want)
		}
	}
}
