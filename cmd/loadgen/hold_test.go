package main

import (
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/testpeer"
)

func TestAHeldRunServesKubectlUntilInterrupted(t *testing.T) {
	binary, dir := testpeer.Find(t, "kubectl"), t.TempDir()
	in := start(t, dir, "run", "one-per-node", "--kubelets", "--hold", "--out", "out")
	in.await("export KUBECONFIG=")
	kubeconfig := strings.Split(in.lines.Text(), "'")[1]
	kubectl := func(args string) string {
		t.Helper()
		out, err := exec.CommandContext(t.Context(), binary, append([]string{"--kubeconfig", kubeconfig, "--cache-dir", dir}, strings.Fields(args)...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("kubectl %s: %v\n%s", args, err, out)
		}
		return string(out)
	}

	if leases := kubectl("get leases -A -o name"); strings.Count(leases, "schedworker-") != 1 {
		t.Errorf("want the lease of the one live worker:\n%s", leases)
	}
	if pods := kubectl("get pods -o wide"); strings.Count(pods, "Running") != 20 || strings.Count(pods, "Pending") != 30 {
		t.Errorf("want 20 Running and 30 Pending:\n%s", pods)
	}
	kubectl("create deployment mine --image pause --replicas 2")
	kubectl("rollout status deployment mine --timeout 1m")
	eventually(t, "an event gives the reason", func() bool {
		return strings.Contains(kubectl("get events --field-selector reason=FailedScheduling"), "anti-affinity")
	})
	folder, err := result.Open(filepath.Join(dir, "out"))
	if err != nil || len(folder.Cells) != 1 || !folder.Cells[0].Valid {
		t.Errorf("the result was not saved before the hold: %v", err)
	}

	in.signal(syscall.SIGINT)
	in.finish(cli.OK)
	if tables := strings.Count(in.stdout.String(), "Report: "); tables != 1 {
		t.Errorf("the result was shown %d times", tables)
	}
}
