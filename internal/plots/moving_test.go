package plots

import (
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestAMovingClusterShowsItsWorstRepeat(t *testing.T) {
	slides := slidesOf(t, resulttest.Sweep{Rates: []sweep.Rate{1000}, Repeats: 2}.Run(), func(s *resulttest.Sample) {
		s.Move(27 - 12*s.Repeat)
		s.Call(0.2 + 0.2*float64(s.Repeat))
		s.Moving.Deployments = append(s.Moving.Deployments, slices.Repeat(s.Moving.Deployments[:1], 3)...)
		s.Moving.Deployments[0].Name = strings.Repeat("long-", 40)
	})
	for name, wanted := range map[string][]string{
		"availability": {"web: lowest 50%", "3 worst of 5", "(1) fail zone-a, (2) drain 1 node."},
		"cluster":      {"Pending", "autoscaler acts"},
		"skew":         {"web by topology.kubernetes.io/zone", "descheduler acts"},
		"timeline":     {"(1) fail zone-a.", "After the storm: 1 more step"},
		"traffic":      {"a model", "no packets", "30%", "60%", "no endpoint", "web → api"},
	} {
		s := named(t, slides, name)
		checkLayout(t, s)
		words := proofOf(s).words()
		for _, want := range wanted {
			if !strings.Contains(words, want) || strings.Contains(words, "create 5 pods") {
				t.Errorf("%s: want %q, and no step from before the storm, in: %s", name, want, words)
			}
		}
		if in, err := s.inline(); err != nil || in.Narrow == "" || !IsFigureFile(name+".svg") {
			t.Errorf("%s does not fit a phone, or is not known as a figure: %v", name, err)
		}
	}
}

func TestACountHoldsUntilItsNextChange(t *testing.T) {
	var got []float64
	changes := []result.PendingCount{{At: -1, Pods: 3}, {At: 2, Pods: 7}}
	for _, s := range held(boundLine, changes, 5, func(p result.PendingCount) (float64, int) { return p.At, p.Pods }).samples {
		got = append(got, s.time, *s.value)
	}
	if want := []float64{0, 3, 2, 3, 2, 7, 5, 7}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestPendingKeepsItsPeaksAndLosesItsComb(t *testing.T) {
	counts := []result.PendingCount{{At: 0.1, Pods: 1}, {At: 0.2}, {At: 1.1, Pods: 9}, {At: 1.2}, {At: 3.5, Pods: 4}}
	var got []int
	for _, peak := range peaksOf(counts, 100) {
		got = append(got, peak.Pods)
	}
	if want := append([]int{1, 9, 0}, slices.Repeat([]int{4}, 97)...); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
