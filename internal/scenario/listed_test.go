package scenario

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/sweep"
)

func TestListedWorkloadsComeInTurnAndInProportion(t *testing.T) {
	p := load(t, "cluster: {pools: [{nodes: 9}]}", "load: {order: listed}",
		"workloads: [{template: small, name: a, pods: 4}, {template: large, name: b, pods: 2}, {template: small, name: c, pods: 2}]")
	for pods, want := range map[int]string{p.Load.Pods: "aaaabbcc", 4: "aabc", 12: "aaaaaabbbccc"} {
		p.Load.Pods = pods
		got := ""
		for _, pod := range stormPods(build(t, p, sweep.Point{Nodes: 9}).Storm) {
			got += pod.Name[:1]
		}
		if got != want {
			t.Errorf("%d pods are %s, want %s", pods, got, want)
		}
	}
}

func TestIndexCountsTheMeasuredPodsOfEachWorkload(t *testing.T) {
	p := loadWhole(t, `
cluster: {pools: [{nodes: 9}]}
objects: [{kind: PersistentVolumeClaim, metadata: {name: data-0}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
templates:
  own:
    kind: Pod
    metadata: {labels: {"k{index}": "v{index}"}}
    spec:
      nodeSelector: {rack: "r{index}"}
      volumes: [{name: data, persistentVolumeClaim: {claimName: "data-{index}"}}]
      containers: [{name: c, image: i, resources: {limits: {"a.io/r{index}": 1}}}]
workloads: [{template: own, name: a, pods: 2}, {template: own, name: b, pods: 1}]
load: {order: listed, warmup: 2}`)
	pods := stormPods(build(t, p, sweep.Point{Nodes: 9}).Storm)
	for slot, pod := range pods {
		number := []string{map[string]string{"a": "2", "b": "1"}[pod.Name[:1]], "0", "1", "0"}[max(0, slot-1)]
		got := fmt.Sprint(pod.Labels, pod.Spec.NodeSelector, slices.Collect(maps.Keys(pod.Spec.Containers[0].Resources.Limits)), pod.Spec.Volumes[0].PersistentVolumeClaim.ClaimName)
		if want := strings.ReplaceAll("map[kN:vN] map[rack:rN] [a.io/rN]data-N", "N", number); got != want {
			t.Errorf("%s has %s, want %s", pod.Name, got, want)
		}
	}
}

func TestAClusterThatCanGrowHasNoShortfall(t *testing.T) {
	lines := []string{"cluster: {pools: [{name: a, nodes: 1}]}", "workloads: [{template: large}]", "load: {pods: 8}"}
	if got := Shortfalls(load(t, lines...)); len(got) != 1 {
		t.Errorf("standing still, it has %q", got)
	}
	if got := Shortfalls(load(t, append(lines, "steps: [{at: 1s, do: join, pool: a, count: 1}]")...)); len(got) != 0 {
		t.Errorf("with a node to join, it has %q", got)
	}
}
