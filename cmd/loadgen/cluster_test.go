package main

import (
	"strings"
	"testing"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/servicetest"
)

func TestACellOnAgentsOutlivesAMemberOfEtcdAndOfNATS(t *testing.T) {
	t.Parallel()
	store, servers := servicetest.StartEtcd(t, servicetest.EtcdOptions{Members: 3}), servicetest.StartNATSCluster(t)
	// Agent and coordinator begin on the member that dies, and learn of the others from it.
	url := servers[0].ClientURL()
	_, stop := startAgents(t, url, "")
	awaitStorm := listenForPods(t, servers[1].ClientURL())
	run, out := startOnAgents(t, url, "--pods 1000 --rate max --percentage 0 --agents generator --etcd "+strings.Join(store.Endpoints, ","))
	awaitStorm()
	servers[0].Shutdown()
	store.Kill(0)
	run.finish(cli.OK)
	stop()

	if cell := opened(t, out).Cells[0]; cell.Pods != (result.Pods{Offered: 1000, Bound: 1000}) || strings.Contains(run.stderr, "warning: remove") {
		t.Errorf("pods %+v after:\n%s", cell.Pods, run.stderr)
	}
	client, err := etcd.Access{Endpoints: store.Endpoints[1:]}.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if left, err := client.Get(t.Context(), "/podstorm/", clientv3.WithPrefix(), clientv3.WithCountOnly()); err != nil || left.Count > 0 {
		t.Errorf("left in etcd: %v (%v)", left, err)
	}
}
