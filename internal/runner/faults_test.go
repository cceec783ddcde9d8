package runner

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

const faultyCluster = `
cluster: {pools: [{nodes: 200, resources: {cpu: 16, memory: 64Gi}}]}
templates: {web: {kind: Pod, spec: {containers: [{name: c, image: i, resources: {requests: {cpu: 100m}}}]}}}
workloads: [{template: web}]
`

func loadFaulty(t testing.TB, settings string) *profile.Profile {
	t.Helper()
	path := filepath.Join(t.TempDir(), "faulty.yaml")
	must(t, os.WriteFile(path, []byte(faultyCluster+settings), 0o600))
	p, err := profile.Load(path, profile.Overrides{})
	must(t, err)
	return p
}

// runFaults runs the one cell of faultyCluster with these settings. It must end by itself.
func runFaults(t testing.TB, settings string, opts Options) result.Cell {
	t.Helper()
	p := loadFaulty(t, settings)
	opts.Profile, opts.Out, opts.Progress = p, filepath.Join(t.TempDir(), "out"), cmp.Or(opts.Progress, io.Discard)
	ctx, cancel := context.WithTimeout(t.Context(), p.Load.Duration.Duration+90*time.Second)
	defer cancel()
	dir, err := Run(ctx, opts)
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	return folder.Cells[0]
}

// wantUnharmed rests on the audit, which finds a pod that is lost, bound twice or seen on another node.
func wantUnharmed(t testing.TB, cell result.Cell, pods int) {
	t.Helper()
	if !cell.Valid || cell.Pods != (result.Pods{Offered: pods, Bound: pods}) {
		t.Errorf("invalid because %q, findings %q, pods %+v", cell.InvalidBecause, cell.Findings, cell.Pods)
	}
}

func TestFaultsOfTheAPIHoldUpEitherScheduler(t *testing.T) {
	for _, scheduler := range []string{sweep.Schedworker, sweep.KubeScheduler} {
		t.Run(scheduler, func(t *testing.T) {
			if scheduler == sweep.KubeScheduler {
				testpeer.Find(t, scheduler)
			}
			cell := runFaults(t, `
load: {duration: 4s, warmup: 10}
sweep: {rate: 100, scheduler: `+scheduler+`}
faults:
  - {kind: latency, at: 500ms, for: 1s, delay: 700ms, resources: [pods/binding]}
  - {kind: stallWatches, at: 2700ms, for: 1s}
  - {kind: throttle, at: 1h, for: 1s, qps: 1}
`, Options{})
			wantUnharmed(t, cell, 400)
			for _, f := range cell.Faults[:2] {
				if !f.Happened || f.Start < f.Planned || f.End < f.Start+1 || f.BacklogPeak < 60 {
					t.Errorf("%+v, want a second in which most of 100 pods pile up", f)
				}
			}
			warned := slices.ContainsFunc(cell.Warnings, func(w string) bool { return strings.Contains(w, "before 1 of its 3 faults") })
			if cell.Faults[2].Happened || !warned {
				t.Errorf("the late fault is %+v, and the warnings are %q", cell.Faults[2], cell.Warnings)
			}
		})
	}
}

func TestFaultsMayOutlastTheTimeout(t *testing.T) {
	wantUnharmed(t, runFaults(t, `
load: {duration: 1s, timeout: 2s}
sweep: {rate: 100}
faults: [{kind: freeze, role: scheduler, at: 100ms, for: 3s}]
`, Options{}), 100)
}

func TestFaultsDoNotExcuseARealLoss(t *testing.T) {
	cell := runFaults(t, `
load: {duration: 30s}
sweep: {rate: 100}
faults: [{kind: freeze, role: scheduler, at: 0s, for: 30s}]
`, Options{onStorm: func(top *topology) { must(t, top.members(roles.API.Name)[0].running().Signal(os.Kill)) }})
	wantInvalid(t, cell, "fakeapi ended")
}

func TestFaultsLeaveADeadWorkersPodsToTheOther(t *testing.T) {
	cell := runFaults(t, `
load: {duration: 2s}
sweep: {rate: 100, workers: 2}
faults: [{kind: kill, role: scheduler, member: 1, at: 500ms}]
`, Options{})
	wantUnharmed(t, cell, 200)
	if f := cell.Faults[0]; f.Label != "kill scheduler 1" || !f.Happened || f.End != f.Start {
		t.Errorf("recorded %+v", f)
	}
}

func TestFaultsRestartAWorkerWhileAnotherIsDead(t *testing.T) {
	cell := runFaults(t, `
load: {duration: 3s}
sweep: {rate: 100, workers: 3}
faults: [{kind: kill, role: scheduler, at: 0s}, {kind: kill, role: scheduler, member: 1, at: 0s, for: 1s}]
`, Options{})
	wantUnharmed(t, cell, 300)
}
