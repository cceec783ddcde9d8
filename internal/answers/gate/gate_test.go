package gate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func judge(t *testing.T, f *result.Folder, texts ...string) Result {
	t.Helper()
	var thresholds []Threshold
	for _, text := range texts {
		threshold, err := Parse(text)
		must(t, err)
		thresholds = append(thresholds, threshold)
	}
	settings, err := f.Settings()
	must(t, err)
	return Judge(f, settings, thresholds)
}

func TestVerdicts(t *testing.T) {
	// Each size of cluster stands for one circumstance.
	const sound, saturated, short, unbound = 100, 200, 300, 400
	run := resulttest.Sweep{Nodes: []int{sound, saturated, short, unbound}, Rates: []sweep.Rate{100, sweep.Max}}.Run()
	f := resulttest.Folder(t, run, func(s *resulttest.Sample) {
		pods := map[int][2]int{sound: {400, 0}, saturated: {400, 0}, short: {50, 0}, unbound: {360, 40}}[s.Nodes]
		*s = resulttest.Storm(s.Point, pods[0], pods[1])
		s.Saturated = s.Saturated || s.Nodes == saturated
	})
	for texts, want := range map[string]struct {
		verdict Verdict
		checks  int
		why     string
	}{
		"p99<1m where nodes=100":                                {Pass, 1, ""},
		"p99<1m where nodes=100; p99 < 1m where nodes = 100":    {Pass, 1, ""},
		"p99<1ns where nodes=100":                               {Fail, 1, ""},
		"p99<1m where nodes=200":                                {Inconclusive, 1, "saturated"},
		"p99<1ns where nodes=200":                               {Inconclusive, 1, "saturated"},
		"p99<1m where nodes=300":                                {Inconclusive, 1, "needs 299"},
		"p99<1e15m where nodes=400":                             {Fail, 1, ""},
		"podsPerSecond>1 where nodes<400":                       {Pass, 6, ""},
		"podsPerSecond>1 where nodes>=400":                      {Fail, 2, "40 of 400 pods were left unbound"},
		"etcdCpuPerPod<1m where nodes=400 and rate>1000":        {Fail, 1, "left unbound"},
		"podsPerSecond>1e9 where nodes=100 and rate!=max":       {Fail, 1, "offered rate caps it"},
		"unbound<=40":                                           {Pass, 8, ""},
		"startupP99<1m where nodes=100":                         {Inconclusive, 1, "does not record"},
		"p99<1m where rate=max":                                 {Inconclusive, 1, "fixed --rate"},
		"unbound=0 where scheduler=other":                       {Inconclusive, 1, "no cell"},
		"p99<1m where nodes=100,101 and percentage=default":     {Inconclusive, 2, "no cell with nodes=101"},
		"p99<1m where nodes=200; p99<1ns where nodes=100":       {Fail, 2, ""},
		"p99<1m where nodes=200; unbound=0 where nodes=100,300": {Inconclusive, 5, ""},
	} {
		r := judge(t, f, strings.Split(texts, ";")...)
		if r.Verdict != want.verdict || len(r.Checks) != want.checks || !strings.Contains(r.Checks[len(r.Checks)-1].Why, want.why) {
			t.Errorf("%s: %s after %d checks, the last for %q", texts, r.Verdict, len(r.Checks), r.Checks[len(r.Checks)-1].Why)
		}
	}
	if r := judge(t, f); r.Verdict != Inconclusive {
		t.Errorf("no threshold: %s", r.Verdict)
	}
}

func TestAnOutcomeMustHoldInEveryRepeat(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{Repeats: 3}.Run(), func(s *resulttest.Sample) { s.Preempted = 2 * (s.Repeat % 2) })
	settings, err := f.Settings()
	must(t, err)
	threshold, err := Parse("preempted<1")
	must(t, err)
	if r := Judge(f, settings, []Threshold{threshold}); r.Verdict != Fail || *r.Checks[0].Value != 2 {
		t.Errorf("%s at %v", r.Verdict, *r.Checks[0].Value)
	}
}

func TestAFaultyCellIsNeverAPass(t *testing.T) {
	for _, fault := range []string{"invalid", "missing", "cell.json"} {
		for _, repeats := range []int{1, 2} {
			run := resulttest.Sweep{Nodes: []int{100, 200}, Repeats: repeats}.Run()
			victim := run.Planned[0]
			f := resulttest.Folder(t, run, func(s *resulttest.Sample) {
				if fault == "invalid" && s.Point == victim {
					s.Invalidate("lost etcd")
				}
			})
			switch dir := filepath.Join(f.Dir, "cells", victim.ID()); fault {
			case "missing":
				must(t, os.RemoveAll(dir))
			case "cell.json":
				must(t, os.Truncate(filepath.Join(dir, fault), 50))
			}
			f = resulttest.Open(t, f.Dir)
			if r := judge(t, f, "podsPerSecond>1"); r.Count(Pass) != 1 || r.Count(Inconclusive) != 1 || len(r.Faults) != 1 || !strings.Contains(r.Faults[0], fault) {
				t.Errorf("%s, %d repeats: %d met, %d undecided, faults %q", fault, repeats, r.Count(Pass), r.Count(Inconclusive), r.Faults)
			}
			for text, want := range map[string]Verdict{"podsPerSecond>1 where nodes=200": Inconclusive, "podsPerSecond>1e9": Fail} {
				if got := judge(t, f, text).Verdict; got != want {
					t.Errorf("%s, %d repeats, %s: %s", fault, repeats, text, got)
				}
			}
		}
	}
}

func TestBadConditionsGetACure(t *testing.T) {
	for where, want := range map[string]string{
		"":                 `joined by "and"`,
		"nodes=5 rate=max": `joined by "and"`,
		"node=5":           `did you mean "nodes"`,
		"nodes=many":       "not a whole number",
		"nodes<5,000":      "without commas",
		"rate=fast":        "not a rate",
		"scheduler<a":      "= or !=",
	} {
		if _, err := Parse("p99<1s where " + where); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", where, err, want)
		}
	}
}
