package worker_test

import (
	"fmt"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/worker"
)

func TestPackingWorkersKeepApartBeforeAnyConflict(t *testing.T) {
	c := newCluster(t)
	// Each shard can hold all the pods, so no worker must leave its own.
	for i := range 16 {
		c.addNode(fmt.Sprint("n", i), "10")
	}
	args := runtime.RawExtension{Raw: []byte(`{"scoringStrategy":{"type":"MostAllocated","resources":[{"name":"cpu","weight":1}]}}`)}
	config := &configv1.KubeSchedulerConfiguration{Profiles: []configv1.KubeSchedulerProfile{{PluginConfig: []configv1.PluginConfig{{Name: "NodeResourcesFit", Args: args}}}}}
	members := c.team(2, worker.Options{Config: config, Team: worker.Team{Staleness: 200 * time.Millisecond}})
	// Without shards, both would now want the node that holds this pod.
	c.addPods("first", 1, nil)
	c.awaitPlaced("first")
	time.Sleep(400 * time.Millisecond)
	c.addPods("web", 60, nil)
	c.awaitPlaced("web")
	if conflicts := members[0].metric("conflicts_total") + members[1].metric("conflicts_total"); conflicts > 0 {
		t.Errorf("%d conflicts", conflicts)
	}
}
