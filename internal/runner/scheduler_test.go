package runner

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

func runOnKubeScheduler(t *testing.T, overrides profile.Overrides) (*result.Folder, error) {
	t.Helper()
	overrides.Schedulers, overrides.Pods, overrides.Rates = []string{sweep.KubeScheduler}, new(200), []sweep.Rate{sweep.Max}
	p, err := profile.Load("testdata/small.yaml", overrides)
	must(t, err)
	p.Load.Timeout.Duration *= 10
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard})
	if err != nil {
		return nil, err
	}
	return result.Open(dir)
}

func warns(cell result.Cell, text string) bool {
	return strings.Contains(strings.Join(cell.Warnings, "\n"), text)
}

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte(text), 0o700))
	return path
}

func writeConfig(t *testing.T, settings string) string {
	return writeFile(t, "own.yaml", "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n"+settings)
}

func TestKubeSchedulerKeepsTheLimitsOfAUsersConfigurationAlone(t *testing.T) {
	testpeer.Find(t, sweep.KubeScheduler)
	// This one also elects a leader, as kube-scheduler does unless told not to.
	own := writeConfig(t, "profiles: [{plugins: {score: {disabled: [{name: ImageLocality}]}}}]")
	folder, err := runOnKubeScheduler(t, profile.Overrides{Configs: []string{"default", own}})
	must(t, err)
	if binary := folder.Run.Binaries[0]; !strings.HasPrefix(binary.Version, "v1.") || len(binary.SHA256) != 64 {
		t.Errorf("binary %+v", binary)
	}
	lifted, limited := folder.Cells[0], folder.Cells[1]
	for _, cell := range folder.Cells {
		if !cell.Valid || cell.Pods.Bound != 200 || cell.Reported == nil || cell.Reported.CycleMs <= 0 || cell.Reported.BindMs <= 0 {
			t.Errorf("%s: invalid because %q, pods %+v, reported %+v", cell.Config, cell.InvalidBecause, cell.Pods, cell.Reported)
		}
	}
	if warns(lifted, "clientConnection.qps") || !warns(limited, "clientConnection.qps") {
		t.Errorf("warnings %q and %q", lifted.Warnings, limited.Warnings)
	}
	// After a burst of 100, the other 100 bindings need two seconds.
	if lifted.ClientQPS != 0 || limited.ClientQPS != 50 || limited.ClientBurst != 100 || limited.Seconds < 1.9 {
		t.Errorf("limits %v and %v; the limited cell took %v s", lifted.ClientQPS, limited.ClientQPS, limited.Seconds)
	}
}

func TestKubeSchedulerThatRefusesItsConfigurationIsQuoted(t *testing.T) {
	testpeer.Find(t, sweep.KubeScheduler)
	own := writeConfig(t, "profiles: [{plugins: {score: {enabled: [{name: Clairvoyance}]}}}]")
	if _, err := runOnKubeScheduler(t, profile.Overrides{Configs: []string{own}}); err == nil || !strings.Contains(err.Error(), "kube-scheduler ended") || !strings.Contains(err.Error(), "Clairvoyance") {
		t.Errorf("got %v", err)
	}
}

func TestAWrongBinaryIsNamedWithTheCure(t *testing.T) {
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "absent"):               "--scheduler-binary",
		writeFile(t, "other", "#!/bin/sh\necho other 1.0"): "does not answer --version",
	} {
		if _, err := runOnKubeScheduler(t, profile.Overrides{Binaries: []string{path}}); err == nil || !strings.Contains(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestAnySchedulerRunsFromACommand(t *testing.T) {
	testpeer.Find(t, sweep.KubeScheduler)
	small, err := os.ReadFile("testdata/small.yaml")
	must(t, err)
	path := writeFile(t, "p.yaml", string(small)+`
scheduler:
  commands:
    works: [sh, -c, 'kube-scheduler --secure-port=0 --config="$0"; true', $(CONFIG)]
    dies: [sh, -c, 'sleep 1; test -s "$KUBECONFIG" && echo "gave up at $0" >&2', $(PERCENTAGE)]
`)
	p, err := profile.Load(path, profile.Overrides{Schedulers: []string{"works", "dies"}, Pods: new(100), Percentages: []int{70}})
	must(t, err)
	p.Load.Timeout.Duration *= 10
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	if works := folder.Cells[0]; works.Pods.Bound != 100 || works.Violations != 0 || !warns(works, "have it exec the scheduler") {
		t.Errorf("pods %+v, findings %q, warnings %q", works.Pods, works.Findings, works.Warnings)
	}
	wantInvalid(t, folder.Cells[1], "gave up at 70")
}
