package composetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func (s *stack) up() {
	s.Helper()
	out := s.compose("up", "--build", "--exit-code-from", "loadgen")
	if !strings.Contains(out, "Report: results/") {
		s.Errorf("no report was announced:\n%s", out)
	}
	s.Log(s.compose("logs", "--no-log-prefix", "loadgen"))
}

func TestUpTwice(t *testing.T) {
	s := newStack(t, "PODSTORM_WORKERS=2", "PODSTORM_WORKER_CPUS=0.5", "PODSTORM_NATS_CPUS=0.5")
	s.up()
	for _, cell := range s.checkResult(1, 2, 1000).Cells {
		limited := 0
		for _, agent := range cell.Agents {
			if agent.Throttling != nil {
				limited++
			}
		}
		if cell.Workers != 2 || len(cell.Agents) != 5 || limited != 2 {
			t.Errorf("%s had %d workers and %d agents, %d with a record of throttling; want 2, 5 and 2", cell.ID(), cell.Workers, len(cell.Agents), limited)
		}
		if used := cell.Services; len(used) != 2 || used[0].CPUSeconds <= 0 || used[1].CPUSeconds <= 0 || used[0].Throttling != nil || used[1].Throttling == nil {
			t.Errorf("%s has %+v, want the CPU time of etcd and NATS, and the throttling of NATS alone", cell.ID(), used)
		}
	}
	for _, service := range []string{"etcd", "nats", "fakeapi", "worker", "generator"} {
		if got := s.docker("inspect", "--format={{.Config.User}} {{len .HostConfig.PortBindings}}", s.container(service)); got != "65532:65532 0" {
			t.Errorf("the user and published ports of %s are %q", service, got)
		}
	}

	stores := []string{"etcd", "nats"}
	leftover := filepath.Join(t.TempDir(), "leftover")
	s.must(os.WriteFile(leftover, nil, 0o644))
	for _, store := range stores {
		s.docker("cp", leftover, s.container(store)+":/data/"+store)
	}
	s.up()
	s.checkResult(2, 2, 1000)
	for _, store := range stores {
		// The archive's headers name its files.
		if strings.Contains(s.docker("cp", s.container(store)+":/data", "-"), store+"/leftover") {
			t.Errorf("the second run kept the first one's data in %s", store)
		}
	}
}

func TestUpPassesOnTheExitCode(t *testing.T) {
	cmd := newStack(t, "PODSTORM_PROFILE=profiles/absent.yaml").command(t.Context(), "up", "--build", "--exit-code-from", "loadgen")
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "absent.yaml") {
		t.Errorf("a missing profile ended with %v, want code 2 and its name:\n%s", err, out)
	}
}

func TestUpWithASchedulerImage(t *testing.T) {
	image := os.Getenv("PODSTORM_SCHEDULER_IMAGE")
	if image == "" {
		t.Skip("set PODSTORM_SCHEDULER_IMAGE to a kube-scheduler image")
	}
	s := newStack(t, "PODSTORM_SCHEDULER_IMAGE="+image, "PODSTORM_SCHEDULER_PATH="+os.Getenv("PODSTORM_SCHEDULER_PATH"))
	s.up()
	for _, cell := range s.checkResult(1, 2, 1000).Cells {
		if cell.Scheduler != "kube-scheduler" {
			t.Errorf("%s measured %s", cell.ID(), cell.Scheduler)
		}
	}
}
