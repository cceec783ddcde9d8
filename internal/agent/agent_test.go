package agent

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/process"
)

var idler = process.Role[struct{}, int]{Name: "idler", Run: func(ctx context.Context, _ struct{}, ready func(int)) error {
	ready(os.Getpid())
	<-ctx.Done()
	return nil
}}

func TestMain(m *testing.M) {
	process.ServeIfChild(idler)
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, url string) *nats.Conn {
	js, err := bus.Access{URL: url}.Connect(t.Context())
	must(t, err)
	t.Cleanup(js.Conn().Close)
	return js.Conn()
}

func serve(t *testing.T, url string) *Agent {
	group, err := process.NewGroup()
	must(t, err)
	a := &Agent{Offer: Offer{Name: "one", Role: Generator, Version: "v1"}, Dir: group.Dir(), Log: io.Discard}
	a.Launch = func(ctx context.Context, _ string, _ json.RawMessage) (*process.Child, json.RawMessage, error) {
		child, pid, err := idler.Start(ctx, group, struct{}{})
		ready, _ := json.Marshal(pid)
		return child, ready, err
	}
	conn, ready, ended := connect(t, url), make(chan struct{}), make(chan error)
	go func() { ended <- a.Serve(t.Context(), conn, func() { close(ready) }) }()
	t.Cleanup(func() { must(t, errors.Join(<-ended, group.Close())) })
	<-ready
	return a
}

func TestAnAgentsLife(t *testing.T) {
	dir := t.TempDir()
	server, err := bus.Start(dir)
	must(t, err)
	t.Cleanup(func() { server.Close() })
	a, conn := serve(t, server.URL()), connect(t, server.URL())
	recruit := func(version string, wait time.Duration) (Crew, error) {
		return Recruit(t.Context(), conn, Need{Counts: map[Role]int{Generator: 1}, Version: version, Wait: wait})
	}
	wantError := func(err error, text string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, want %q", err, text)
		}
	}
	startChild := func(r *Remote) (*Child, int) {
		child, pid, err := Start[struct{}, int](t.Context(), r, struct{}{})
		must(t, err)
		return child, pid
	}

	_, err = recruit("v2", 2*time.Second)
	wantError(err, "0 of 1 generator agents joined, 1 refused for running Podstorm v1, not v2")
	crew, err := recruit("v1", time.Minute)
	must(t, err)
	_, err = recruit("v1", 2*time.Second)
	wantError(err, "1 busy with another run")

	remote := crew[Generator][0]
	must(t, remote.BeginCell())
	child, pid := startChild(remote)
	server.Close()
	server, err = bus.Start(dir)
	must(t, err)
	must(t, errors.Join(child.Signal(syscall.SIGSTOP), child.Signal(syscall.SIGCONT), child.Err()))

	must(t, syscall.Kill(pid, syscall.SIGKILL))
	<-child.Done()
	wantError(child.Err(), "on the generator agent one, idler ended")

	child, pid = startChild(remote)
	a.expire(time.Now().Add(2 * lease))
	if left, _ := os.ReadDir(a.Dir); syscall.Kill(pid, 0) == nil || len(left) > 0 {
		t.Errorf("the child or %v outlived the lease", left)
	}
	<-child.Done()
	wantError(child.Err(), "has left this run")
	crew, err = recruit("v1", time.Minute)
	must(t, err)
	crew.Release()
}
