package main

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/result"
)

func small(args ...string) []string {
	return append([]string{"run", "basic", "--nodes", "120", "--pods", "300"}, args...)
}

func wantCells(t *testing.T, dir string, atLeast, atMost int) {
	t.Helper()
	folder, err := result.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	if n := len(folder.Cells); n < atLeast || n > atMost {
		t.Fatalf("%d cells, want %d to %d", n, atLeast, atMost)
	}
	for _, cell := range folder.Cells {
		if !cell.Valid || cell.Pods != (result.Pods{Offered: 300, Bound: 300}) {
			t.Errorf("pods %+v, invalid because %q", cell.Pods, cell.InvalidBecause)
		}
	}
}

func TestARunEndsWithItsTableAndReportAndItsProfileRunsAgain(t *testing.T) {
	work := t.TempDir()
	run := start(t, work, small("--percentage", "5,100", "--out", "first")...)
	run.finish(cli.OK)
	wantCells(t, filepath.Join(work, "first"), 2, 2)
	if out := run.stdout.String(); !strings.Contains(out, "pods/s") || !strings.HasSuffix(out, "Report: first/report.html\n") {
		t.Errorf("stdout:\n%s", out)
	}
	if plots, _ := filepath.Glob(filepath.Join(work, "first", "*", "*.png")); len(plots) == 0 {
		t.Error("no plots")
	}

	start(t, work, "run", "first/profile.yaml", "--out", "second").finish(cli.OK)
	wantCells(t, filepath.Join(work, "second"), 2, 2)

	start(t, work, small("--out", "first")...).finish(cli.BadInput, "first")
	wantCells(t, filepath.Join(work, "first"), 2, 2)
}

func TestConfigurationsAndEventsReachTheSchedulerAndTheResult(t *testing.T) {
	work := t.TempDir()
	config := `{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, percentageOfNodesToScore: 90}`
	if err := os.WriteFile(filepath.Join(work, "wide.yaml"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	start(t, work, small("--config", "default,wide.yaml", "--events", "--rate", "500", "--out", "out")...).finish(cli.OK)
	folder, err := result.Open(filepath.Join(work, "out"))
	if err != nil || len(folder.Cells) != 2 || !folder.Run.Events {
		t.Fatalf("%+v, %v", folder, err)
	}
	for _, cell := range folder.Cells {
		if want := map[string]float64{"default": 100, "wide": 108}[cell.Config]; *cell.NodesExamined != want || cell.Events == 0 {
			t.Errorf("%s examined %v nodes, want %v, and wrote %d events", cell.Config, *cell.NodesExamined, want, cell.Events)
		}
	}
}

func TestTwoRunsShareAMachine(t *testing.T) {
	work := t.TempDir()
	one, other := start(t, work, small()...), start(t, work, small()...)
	one.finish(cli.OK)
	other.finish(cli.OK)
	folders, _ := filepath.Glob(filepath.Join(work, "results", "*"))
	if len(folders) != 2 {
		t.Fatalf("result folders: %q", folders)
	}
	for _, folder := range folders {
		wantCells(t, folder, 1, 1)
	}
}

func TestCtrlCKeepsFinishedCells(t *testing.T) {
	work := t.TempDir()
	run := start(t, work, small("--repeats", "100", "--out", "out")...)
	run.await("pods/s")
	run.signal(syscall.SIGINT)
	run.finish(cli.Interrupted, "the finished ones are in out")
	wantCells(t, filepath.Join(work, "out"), 1, 99)
}

func TestASuspendedRunSaysSo(t *testing.T) {
	run := start(t, t.TempDir(), small("--rate", "5", "--pods", "900")...)
	t.Parallel() // The others can run until its first line of progress.
	run.await("measuring")
	run.signal(syscall.SIGSTOP)
	time.Sleep(3 * time.Second / 2)
	run.signal(syscall.SIGCONT)
	run.finish(cli.Invalid, "1 of 1 cells are invalid")
	if out := run.stdout.String(); !strings.Contains(out, "loadgen itself did not run") {
		t.Errorf("stdout:\n%s", out)
	}
}

func TestNothingOutlivesAKilledRun(t *testing.T) {
	run := start(t, t.TempDir(), small("--repeats", "2", "--rate", "max,1")...)
	run.await("pods/s")
	eventually(t, "fakeapi has started", func() bool {
		data, _ := filepath.Glob(filepath.Join(run.tmp, "*", "*", "api"))
		return len(data) > 0
	})
	run.signal(syscall.SIGKILL)
	run.wait()
	eventually(t, "no process or file is left", func() bool { return len(run.traces()) == 0 })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func TestABadProfileStartsNothing(t *testing.T) {
	work := t.TempDir()
	if err := os.WriteFile(filepath.Join(work, "bad.yaml"), []byte("clustr: {}\nrepeats: many\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	start(t, work, "run", "bad.yaml").finish(cli.BadInput, "bad.yaml:1", "cluster", "bad.yaml:2")
	if _, err := os.Stat(filepath.Join(work, "results")); err == nil {
		t.Error("it made a result folder")
	}
}

func TestAnUnreachableServiceIsNamed(t *testing.T) {
	// A port that accepts and never answers is the slower way to fail.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	address := silent.Addr().String()
	withoutEtcd := start(t, t.TempDir(), small("--etcd", address)...)
	withoutNATS := start(t, t.TempDir(), small("--nats", "nats://user:hunter2@"+address)...)
	withoutEtcd.finish(cli.Failed, "etcd", address)
	withoutNATS.finish(cli.Failed, "NATS", address)
	if strings.Contains(withoutNATS.stderr, "hunter2") {
		t.Errorf("the password is shown: %s", withoutNATS.stderr)
	}
}

func TestRunsShareGivenServicesAndLeaveThemClean(t *testing.T) {
	data, work := shortTempDir(t), t.TempDir()
	socket := filepath.Join(data, "etcd.sock")
	store, err := etcd.Start(t.Context(), filepath.Join(data, "etcd"), socket)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	nats, err := bus.Start(filepath.Join(data, "nats"))
	if err != nil {
		t.Fatal(err)
	}
	defer nats.Close()
	if _, err := store.Client().Put(t.Context(), "/somebody/else", "kept"); err != nil {
		t.Fatal(err)
	}

	one := start(t, work, small("--etcd", "unix://"+socket, "--nats", nats.URL(), "--out", "one")...)
	other := start(t, work, small("--etcd", "unix://"+socket, "--nats", nats.URL(), "--out", "other")...)
	one.finish(cli.OK)
	other.finish(cli.OK)
	wantCells(t, filepath.Join(work, "one"), 1, 1)
	wantCells(t, filepath.Join(work, "other"), 1, 1)

	keys, err := store.Client().Get(t.Context(), "", clientv3.WithPrefix(), clientv3.WithCountOnly())
	if err != nil || keys.Count != 1 || keys.Header.Revision < 5 {
		t.Errorf("etcd after the runs: %v, %v; want it written to, and its one key alone left", keys, err)
	}
	js, err := bus.Access{URL: nats.URL()}.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer js.Conn().Close()
	if account, err := js.AccountInfo(t.Context()); err != nil || account.Streams != 0 || account.API.Total < 5 {
		t.Errorf("NATS after the runs: %+v, %v; want it used, and no stream left", account, err)
	}
	secret := strings.TrimPrefix(nats.URL()[:strings.LastIndexByte(nats.URL(), '@')], "nats://")
	files, _ := filepath.Glob(filepath.Join(work, "one", "*.*"))
	for _, file := range files {
		if text, _ := os.ReadFile(file); strings.Contains(string(text), secret) {
			t.Errorf("%s holds the NATS credentials", file)
		}
	}
}
