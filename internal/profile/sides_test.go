package profile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/sweep"
)

func configScoring(t *testing.T, percentage int) string {
	path := filepath.Join(t.TempDir(), "scheduler.yaml")
	text := fmt.Sprintf("{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, percentageOfNodesToScore: %d}", percentage)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSides(t *testing.T) {
	worker, kube := Side{Binary: "/bin/w", Kind: sweep.Schedworker}, Side{Binary: "/bin/k", Kind: sweep.KubeScheduler}
	five, fifty := Side{Config: configScoring(t, 5)}, Side{Config: configScoring(t, 50)}
	for _, c := range []struct {
		profile string
		o       Overrides
		sides   [2]Side
		want    string
	}{
		{"ci", Overrides{}, [2]Side{five, fifty}, "1: schedworker base 5, schedworker new 50"},
		{"ci", Overrides{Schedulers: []string{sweep.KubeScheduler}}, [2]Side{{}, fifty}, "1: kube-scheduler base 0, kube-scheduler new 50"},
		{"quick", Overrides{}, [2]Side{five, fifty}, "6: schedworker base 5, schedworker new 50"},
		{"quick", Overrides{}, [2]Side{fifty, fifty}, "18: schedworker base 5, schedworker new 5"},
		{"basic", Overrides{}, [2]Side{worker, worker}, "1: base-schedworker  0, new-schedworker  0"},
		{"ci", Overrides{}, [2]Side{worker, {}}, "1: base-schedworker  0, schedworker  0"},
		{"ci", Overrides{}, [2]Side{{}, kube}, "1: kube-scheduler  0, new-kube-scheduler  0"},
		{"ci", Overrides{}, [2]Side{kube, worker}, "1: base-kube-scheduler  0, new-schedworker  0"},
	} {
		s, err := LoadSides(c.profile, c.o, c.sides)
		if err != nil {
			t.Fatalf("%s: %v", c.want, err)
		}
		base, next := s.Cells[0][0], s.Cells[1][0]
		if got := fmt.Sprintf("%d: %s %s %d, %s %s %d", len(s.Cells[1]), base.Scheduler, base.Config, base.Percentage, next.Scheduler, next.Config, next.Percentage); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
		text, _ := s.Resolved()
		if saved, err := LoadResolved(text); err != nil || !slices.Contains(saved.Cells(), base) || !slices.Contains(saved.Cells(), next) {
			t.Errorf("%s: the saved profile lacks a side: %v", c.want, err)
		}
	}
}

func TestSidesThatWouldMislead(t *testing.T) {
	five, fifty := Side{Config: configScoring(t, 5)}, Side{Config: configScoring(t, 50)}
	for want, c := range map[string]struct {
		o     Overrides
		sides [2]Side
	}{
		"--percentage would hide": {Overrides{Percentages: []int{10}}, [2]Side{five, fifty}},
		"--config is for both":    {Overrides{Configs: []string{five.Config}}, [2]Side{{}, fifty}},
		"use one worker":          {Overrides{Workers: []int{4}}, [2]Side{{}, {Binary: "/bin/w", Kind: sweep.Schedworker}}},
	} {
		if _, err := LoadSides("ci", c.o, c.sides); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
