package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/podstorm/podstorm/internal/answers/capacity"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

func TestCapacityFindsAClientLimit(t *testing.T) {
	testpeer.Find(t, sweep.KubeScheduler)
	const limit = 300
	work := t.TempDir()
	config := "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nclientConnection: {qps: 300, burst: 10}\n"
	if err := os.WriteFile(filepath.Join(work, "limited.yaml"), []byte(config), 0o644); err != nil {
		t.Fatal(err)
	}
	run := start(t, work, "capacity", "basic", "--slo", "p99<1s", "--nodes", "5", "--scheduler", sweep.KubeScheduler, "--config", "limited.yaml",
		"--trial", "1s", "--budget", "70s", "--out", "out", "-o", "json")
	run.wait()
	var answer capacity.Answer
	if err := json.Unmarshal(run.stdout.Bytes(), &answer); err != nil {
		t.Fatalf("%v:\n%s", err, run.stderr)
	}
	found := answer.Settings[0]
	if found.Low > limit || !answer.UpperBound {
		t.Fatalf("for a limit of %d: %s", limit, &run.stdout)
	}
	if slices.ContainsFunc(found.Trials, func(t capacity.Trial) bool { return t.Outcome != capacity.Held && t.Rate < 0.9*limit }) || len(found.Trials) < 10 {
		t.Skipf("the machine is too busy to reach the limit: %s", &run.stdout)
	}
	if found.Low < 0.7*limit || found.High < limit || found.High > 1.3*limit || run.cmd.ProcessState.ExitCode() != int(cli.OK) {
		t.Errorf("for a limit of %d: %s", limit, &run.stdout)
	}
	if _, err := os.Stat(filepath.Join(work, "out", "plots", "capacity.png")); err != nil {
		t.Error(err)
	}
}

func TestCapacityExitCodes(t *testing.T) {
	small := func(more ...string) *invocation {
		return start(t, t.TempDir(), append([]string{"capacity", "basic", "--nodes", "20", "--trial", "1s"}, more...)...)
	}
	small().finish(cli.BadInput, "--slo")
	small("--slo", "podsPerSecond>5").finish(cli.BadInput, "not a latency")
	small("--slo", "p99<1s", "--rate", "5").finish(cli.BadInput, "the search chooses --rate")
	small("--slo", "p99<1s", "--fullness", "100").finish(cli.BadInput, "no room")
	small("--slo", "p99<1s", "--budget", "1001ms").finish(cli.Invalid, "undecided")
}
