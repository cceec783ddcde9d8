package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/testpeer"
)

func startNATS(t *testing.T) (url, token string) {
	server, err := bus.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	token, _, _ = strings.Cut(strings.TrimPrefix(server.URL(), "nats://"), "@")
	return server.URL(), token
}

// startAgents returns once each has joined. Stop expects them to leave nothing behind.
func startAgents(t *testing.T, url string, arguments ...string) (agents []*invocation, stop func()) {
	for _, args := range arguments {
		agents = append(agents, start(t, t.TempDir(), append([]string{"agent", "--nats", url}, strings.Fields(args)...)...))
	}
	for _, agent := range agents {
		agent.await("Offering a")
	}
	return agents, func() {
		for _, agent := range agents {
			agent.signal(syscall.SIGTERM)
			agent.finish(cli.OK)
		}
	}
}

func startOnAgents(t *testing.T, url, args string) (run *invocation, out string) {
	out = filepath.Join(t.TempDir(), "out")
	return start(t, t.TempDir(), append([]string{"run", "basic", "--nodes", "50", "--repeats", "1", "--nats", url, "--out", out}, strings.Fields(args)...)...), out
}

func opened(t *testing.T, out string) *result.Folder {
	t.Helper()
	folder, err := result.Open(out)
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestAgentsServeCellAfterCellAndRunAfterRun(t *testing.T) {
	url, token := startNATS(t)
	socket := filepath.Join(shortTempDir(t), "etcd.sock")
	store, err := etcd.Start(t.Context(), t.TempDir(), socket)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	agents, stop := startAgents(t, url, "", "", "--role scheduler", "--role scheduler", "--role fakeapi --listen 127.0.0.1:0 --advertise localhost")

	run, out := startOnAgents(t, url, "--pods 301 --rate 200,max --percentage 0 --workers 2 --generators 2 --agents generator,scheduler,fakeapi --etcd unix://"+socket)
	run.wait()
	cells := opened(t, out).Cells
	if len(cells) != 2 {
		t.Fatalf("%d cells:\n%s", len(cells), run.stderr)
	}
	for _, cell := range cells {
		// A loaded machine can hold a generator up, which is no fault of the agents.
		reasons := slices.DeleteFunc(cell.InvalidBecause, func(why string) bool { return strings.Contains(why, "fell behind") })
		if len(reasons) > 0 || cell.Pods != (result.Pods{Offered: 301, Bound: 301}) || len(cell.Agents) != 5 || len(cell.Roles) != 4 {
			t.Errorf("invalid because %q, pods %+v, agents %+v, roles %+v", reasons, cell.Pods, cell.Agents, cell.Roles)
		}
		if g := cell.Generators; g == nil || g.Count != 2 || g.ClockUncertaintyMs <= 0 || g.StoodIn > 100 {
			t.Errorf("generators %+v", g)
		}
		if cell.EtcdSync == nil || cell.EtcdSync.Source != result.WALFsync {
			t.Errorf("etcd's fsync %+v", cell.EtcdSync)
		}
		if slices.ContainsFunc(cell.Agents, func(a result.Agent) bool { return a.Role == nil || a.Role.CPUSeconds <= 0 || a.Machine.Cores == 0 }) {
			t.Errorf("agents %+v", cell.Agents)
		}
	}

	next, _ := startOnAgents(t, url, "--pods 100 --rate max --percentage 0 --agents scheduler --listen 127.0.0.1:0 --agent-wait 5s")
	next.finish(cli.OK)
	greedy, _ := startOnAgents(t, url, "--generators 3 --agents generator --agent-wait 2s")
	greedy.finish(cli.Failed, "2 of 3 generator agents joined")
	stop()

	shown := run.stderr + run.stdout.String() + greedy.stderr + agents[0].stderr
	files, _ := filepath.Glob(filepath.Join(out, "*.*"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		shown += string(text)
	}
	if len(files) == 0 || strings.Contains(shown, token) {
		t.Errorf("the NATS token is in the output or in %q", files)
	}
}

func TestAnAgentRunsItsOwnKubeScheduler(t *testing.T) {
	binary := testpeer.Find(t, "kube-scheduler")
	url, _ := startNATS(t)
	_, stop := startAgents(t, url, "--role scheduler --scheduler-binary "+binary)
	run, out := startOnAgents(t, url, "--pods 100 --rate max --percentage 0 --scheduler kube-scheduler --agents scheduler --listen 127.0.0.1:0")
	run.finish(cli.OK)
	stop()
	folder := opened(t, out)
	if b := folder.Run.Binaries; len(b) != 1 || len(b[0].SHA256) != 64 || !strings.HasPrefix(b[0].Version, "v1.") || folder.Cells[0].Agents[0].Role.Name != "kube-scheduler" {
		t.Errorf("binaries %+v, agents %+v", b, folder.Cells[0].Agents)
	}
}

func TestAnAgentThatVanishesMakesTheCellInvalid(t *testing.T) {
	t.Parallel()
	url, _ := startNATS(t)
	agents, _ := startAgents(t, url, "--name doomed")
	awaitStorm := listenForPods(t, url)
	run, out := startOnAgents(t, url, "--pods 500 --rate 100 --percentage 0 --agents generator")
	awaitStorm()
	agents[0].signal(syscall.SIGKILL)
	agents[0].wait()
	run.finish(cli.Invalid)
	if cell := opened(t, out).Cells[0]; !strings.Contains(strings.Join(cell.InvalidBecause, "\n"), "the generator agent doomed vanished") || cell.Violations > 0 {
		t.Errorf("invalid because %q, findings %q", cell.InvalidBecause, cell.Findings)
	}
}

// listenForPods returns a function that waits until a pod has been published.
func listenForPods(t *testing.T, url string) (await func()) {
	js, err := bus.Access{URL: url}.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(js.Conn().Close)
	pods, err := js.Conn().SubscribeSync("*.create.pods")
	if err != nil {
		t.Fatal(err)
	}
	return func() {
		if _, err := pods.NextMsg(2 * time.Minute); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRolesThatCouldNotMeetAreRefused(t *testing.T) {
	const run = "run quick --nats nats://127.0.0.1:1 "
	for args, cure := range map[string]string{
		"run quick --agents generator":            "add --nats",
		run + "--agents fakeapi":                  "add --etcd",
		run + "--agents scheduler":                "add --listen",
		run + "--agents scheduler --listen :6443": "add --advertise",
		run + "--agents worker":                   "not a role of agents",
		run + "--agents scheduler --listen 127.0.0.1:0 --scheduler-binary /bin/true": "give --scheduler-binary to the agent",
		"agent": "add --nats",
	} {
		start(t, t.TempDir(), strings.Fields(args)...).finish(cli.BadInput, cure)
	}
}
