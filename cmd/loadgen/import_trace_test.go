package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/result"
)

func TestAnImportedTraceRunsOnAgentsButForTheGenerator(t *testing.T) {
	work := t.TempDir()
	const jobs = "Jobs of March\r\n\r\nqueued;ran;want;rss\r\n60000;0,5;1,5;512\r\n0;2;2;1024\r\n120000;;0,25;64\r\n"
	if err := os.WriteFile(filepath.Join(work, "jobs.csv"), []byte(jobs), 0o600); err != nil {
		t.Fatal(err)
	}
	loadgen := func(args string) *invocation { return start(t, work, strings.Fields(args)...) }
	loadgen("import trace jobs.csv --column arrival=queued:ms,lifetime=ran:min --column cpu=want,memory=rss:Mi --speedup 600 --out jobs.yaml").finish(cli.OK)
	const want = "arrival,lifetime,workload,cpu,memory\n0,0.2,pod,2,1024Mi\n0.1,0.05,pod,1500m,512Mi\n0.2,,pod,250m,64Mi\n"
	if rows, err := os.ReadFile(filepath.Join(work, "jobs.arrivals.csv")); string(rows) != want {
		t.Fatalf("got %v:\n%s", err, rows)
	}

	url, _ := startNATS(t)
	loadgen("run jobs.yaml --agents generator --nats "+url).finish(cli.BadInput, "generators on agents cannot replay a trace", "--generators")

	socket := filepath.Join(shortTempDir(t), "etcd.sock")
	store, err := etcd.Start(t.Context(), t.TempDir(), socket)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	_, stop := startAgents(t, url, "--role scheduler", "--role fakeapi --listen 127.0.0.1:0 --advertise localhost")
	defer stop()
	loadgen("run jobs.yaml --out result --agents scheduler,fakeapi --nats " + url + " --etcd unix://" + socket).wait()
	cell := opened(t, filepath.Join(work, "result")).Cells[0]
	// A loaded machine can hold the generator up.
	reasons := slices.DeleteFunc(cell.InvalidBecause, func(why string) bool { return strings.Contains(why, "fell behind") })
	if len(reasons) > 0 || cell.Pods != (result.Pods{Offered: 3, Bound: 3}) || len(cell.Agents) != 2 {
		t.Errorf("invalid because %q, pods %+v, agents %+v", reasons, cell.Pods, cell.Agents)
	}
}
