package runner

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/launcher"
	"github.com/podstorm/podstorm/internal/observe"
	"github.com/podstorm/podstorm/internal/roles"
)

// startServices runs an etcd and a NATS until the end of the test.
func startServices(t *testing.T) Services {
	t.Helper()
	nats, err := bus.Start(t.TempDir())
	must(t, err)
	t.Cleanup(nats.Close)
	// The name of t.TempDir is too long for a socket.
	dir, err := os.MkdirTemp("", "etcd")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	socket := filepath.Join(dir, "etcd.sock")
	store, err := etcd.Start(t.Context(), dir, socket)
	must(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return Services{Etcd: etcd.Access{Endpoints: []string{"unix://" + socket}}, NATS: bus.Access{URL: nats.URL()}}
}

func TestFaultsOutOfReachAreRefusedBeforeAnythingStarts(t *testing.T) {
	given, existing := Options{Services: startServices(t)}, Options{Server: &foreign.Server{}}
	const mixed = "\nsweep: {workers: 2, scheduler: [schedworker, kube-scheduler]}"
	for _, c := range []struct {
		opts               Options
		faults, name, cure string
	}{
		{given, "[{kind: dropWatches, at: 0s, for: 1s}, {kind: kill, role: etcd, at: 0s, for: 1s}]", `faults[1], "kill etcd"`, "leave out --etcd"},
		{given, "[{kind: freeze, role: nats, at: 0s, for: 1s}]", `"freeze nats"`, "leave out --nats"},
		{given, "[{kind: chaos, at: 0s, for: 1s, count: 9}]", `"chaos etcd"`, "roles without nats"},
		{existing, "[{kind: throttle, at: 0s, for: 1s, qps: 5}]", `"throttle"`, "leave out --kubeconfig"},
		{existing, "[{kind: kill, role: fakeapi, at: 0s, for: 1s}]", `"kill fakeapi"`, "leave out --kubeconfig"},
		{Options{}, "[{kind: freeze, role: scheduler, member: 1, at: 0s, for: 1s}]" + mixed, `"freeze scheduler"`, "member 0"},
		{Options{}, "[{kind: kill, role: scheduler, at: 0s}]" + mixed, `"kill scheduler"`, "give it a length"},
	} {
		c.opts.Profile, c.opts.Out, c.opts.Progress = loadFaulty(t, "load: {pods: 10}\nfaults: "+c.faults), filepath.Join(t.TempDir(), "out"), io.Discard
		_, err := Run(t.Context(), c.opts)
		wantError(t, err, c.name, c.cure)
		command := &cobra.Command{RunE: func(*cobra.Command, []string) error { return err }}
		command.SetErr(io.Discard)
		code := cli.Execute(t.Context(), command, []string{})
		if _, made := os.Stat(c.opts.Out); code != cli.BadInput || made == nil {
			t.Errorf("%s: exit code %d, and of the result folder: %v", c.faults, code, made)
		}
	}

	existing.Profile = loadFaulty(t, "load: {pods: 10}\nfaults: [{kind: kill, role: scheduler, at: 0s, for: 1s}, {kind: chaos, at: 0s, for: 1s, count: 2, roles: [scheduler]}]"+mixed)
	must(t, existing.checkFaults())
}

func TestFaultsReachAFakeapiOnAnAgent(t *testing.T) {
	services := startServices(t)
	observer, err := observe.Start(observe.Settings{})
	must(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	defer serving.Wait()
	defer stop()
	serving.Go(func() {
		if err := launcher.Serve(ctx, launcher.Options{Name: "far", Role: agent.FakeAPI, NATS: services.NATS, Observer: observer, Log: io.Discard}); err != nil {
			t.Error(err)
		}
	})

	var before, after incarnation
	cell := runFaults(t, `
load: {duration: 2s}
sweep: {rate: 100}
faults: [{kind: kill, role: fakeapi, at: 500ms, for: 300ms}]
`, Options{
		Services: services, Agents: Agents{Roles: []agent.Role{agent.FakeAPI}, Wait: time.Minute},
		onStorm:    func(top *topology) { before = top.child(roles.API.Name) },
		afterStorm: func(top *topology) { after = top.child(roles.API.Name) },
	})
	wantUnharmed(t, cell, 200)
	if _, remote := after.(*agent.Child); !remote || after == before {
		t.Errorf("fakeapi ended as a %T, want a new child of the agent", after)
	}
	if f := cell.Faults[0]; !f.Happened || f.End < f.Start+0.3 || f.BacklogPeak < 15 {
		t.Errorf("%+v, want 300 ms in which pods pile up", f)
	}
}
