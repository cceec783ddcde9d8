package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/podstorm/podstorm/internal/answers/capacity"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/testpeer"
)

// BenchmarkCapacity searches for a capacity that is known: a client limit. It needs a quiet machine, and -benchtime 1x.
func BenchmarkCapacity(b *testing.B) {
	testpeer.Find(b, sweep.KubeScheduler)
	const limit = 300
	work := b.TempDir()
	config := "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\nclientConnection: {qps: 300, burst: 10}\n"
	if err := os.WriteFile(filepath.Join(work, "limited.yaml"), []byte(config), 0o644); err != nil {
		b.Fatal(err)
	}
	run := start(b, work, "capacity", "basic", "--slo", "p99<1s", "--nodes", "5", "--scheduler", sweep.KubeScheduler, "--config", "limited.yaml",
		"--trial", "1s", "--budget", "70s", "--out", "out", "-o", "json")
	run.wait()
	var answer capacity.Answer
	if err := json.Unmarshal(run.stdout.Bytes(), &answer); err != nil {
		b.Fatalf("%v:\n%s", err, run.stderr)
	}
	found := answer.Settings[0]
	b.ReportMetric(float64(found.Low), "low-pods/s")
	b.ReportMetric(float64(found.High), "high-pods/s")
	if found.Low > limit || !answer.UpperBound {
		b.Fatalf("for a limit of %d: %s", limit, &run.stdout)
	}
	if found.Low < 0.7*limit || found.High < limit || found.High > 1.3*limit || run.cmd.ProcessState.ExitCode() != int(cli.OK) {
		b.Errorf("for a limit of %d: %s", limit, &run.stdout)
	}
	if _, err := os.Stat(filepath.Join(work, "out", "plots", "capacity.png")); err != nil {
		b.Error(err)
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
