package runner

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/realstack"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// runRace fills a cluster with eight workers.
func runRace(t *testing.T, axes profile.RaceAxes, afterStorm func(*topology)) result.Cell {
	t.Helper()
	p, err := profile.Load("testdata/race.yaml", profile.Overrides{RaceAxes: axes})
	must(t, err)
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard, afterStorm: afterStorm})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	if len(folder.Cells) != 1 {
		t.Fatalf("the result does not open: %v", folder.Problems)
	}
	return folder.Cells[0]
}

func TestEightWorkersFillAClusterWithoutAViolation(t *testing.T) {
	byNode := map[string]int{}
	cell := runRace(t, profile.RaceAxes{}, func(top *topology) {
		pods, err := top.client().CoreV1().Pods("").List(t.Context(), metav1.ListOptions{})
		must(t, err)
		for _, pod := range pods.Items {
			byNode[pod.Spec.NodeName]++
		}
	})
	if !cell.Valid || cell.Violations != 0 || cell.Pods != (result.Pods{Offered: 240, Bound: 240}) {
		t.Fatalf("invalid because %q, findings %q, pods %+v, waiting %+v", cell.InvalidBecause, cell.Findings, cell.Pods, cell.Waiting)
	}
	for node, pods := range byNode {
		if pods != 4 {
			t.Errorf("%s has %d pods, and holds 4", node, pods)
		}
	}
	if cell.Conflicts == nil || *cell.Conflicts == 0 || *cell.ConflictsPerBinding != float64(*cell.Conflicts)/240 {
		t.Errorf("stale workers must conflict: %+v, warnings %q", cell.Contention, cell.Warnings)
	}
}

func TestWithTheCheckOffViolationsAreTheFinding(t *testing.T) {
	axes := profile.RaceAxes{Check: []bool{false}, Staleness: []metav1.Duration{{Duration: time.Second}}}
	if cell := runRace(t, axes, nil); !cell.Valid || cell.Violations == 0 || len(cell.Findings) == 0 {
		t.Errorf("invalid because %q, %d violations: %q", cell.InvalidBecause, cell.Violations, cell.Findings)
	}
}

func TestWithTheCheckOffAPodThatNobodyOfferedStillInvalidates(t *testing.T) {
	cell := runRace(t, profile.RaceAxes{Check: []bool{false}}, func(top *topology) {
		pods := top.client().CoreV1().Pods(metav1.NamespaceDefault)
		some, err := pods.List(t.Context(), metav1.ListOptions{})
		must(t, err)
		stranger := &some.Items[0]
		stranger.ObjectMeta = metav1.ObjectMeta{Name: "stranger"}
		_, err = pods.Create(t.Context(), stranger, metav1.CreateOptions{})
		must(t, err)
	})
	wantInvalid(t, cell, "violations")
}

func TestStandbyWorkersDoNotPassForWorkingOnes(t *testing.T) {
	overrides := smallBasic(sweep.Schedworker)
	overrides.Workers, overrides.Fullness = []int{1, 2}, []int{20}
	server := realstack.StartStock(t).Kubeconfig
	if _, err := runAgainst(t, server, "basic", overrides, nil); err == nil || !strings.Contains(err.Error(), "would stand by") {
		t.Errorf("two workers got %v", err)
	}
	overrides.Workers = []int{1}
	folder, err := runAgainst(t, server, "basic", overrides, nil)
	must(t, err)
	if alone := folder.Cells[0]; !alone.Valid || alone.Conflicts != nil {
		t.Errorf("invalid because %q; %+v, want no count of conflicts", alone.InvalidBecause, alone.Contention)
	}
}
