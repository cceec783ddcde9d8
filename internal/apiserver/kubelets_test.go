package apiserver_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// At this rate, a pull takes 12 days.
const slowRegistry = `
cluster:
  pools: [{name: n, nodes: 1, resources: {cpu: 2, memory: 4Gi}, images: {"cached:1": 1Gi}}]
  placed: [{template: old, perNode: 1}]
kubelets: {pullRate: 1Mi, imageSize: 1Ti}
templates:
  old: {kind: Pod, spec: {containers: [{name: c, image: "cold:1", resources: {requests: {cpu: 500m}}}]}}
workloads: [{template: old}]
load: {pods: 1}
`

func byHand(name, image, cpu string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Pod, metadata: {name: %s}, spec: {nodeName: n-00000, containers: [{name: c, image: %q, resources: {requests: {cpu: %s}}}]}}", name, image, cpu)
}

func terminalOnSlowRegistry(t *testing.T, args ...string) terminal {
	path := filepath.Join(t.TempDir(), "slow.yaml")
	check(t, os.WriteFile(path, []byte(slowRegistry), 0o600))
	return newTerminal(t, append(args, "--profile", path)...)
}

func TestKubectlSeesPodsLiveAndDie(t *testing.T) {
	t.Parallel()
	k := terminalOnSlowRegistry(t)
	k.prints("get pods -o wide", "", `\nold-placed0 +1/1 +Running +0 +\w+ +10\.0\.0\.1 +n-00000 `)
	k.prints("apply -f -", byHand("web", "cached:1", "1"), "created")
	k.prints("wait pod/web --for=condition=Ready", "", "condition met")
	k.prints("apply -f -", byHand("cold", "cold:1", "100m")+"\n"+byHand("greedy", "cached:1", "1"), "created")
	k.prints("wait pod/greedy --for=jsonpath={.status.phase}=Failed", "", "condition met")
	k.prints("get pods", "", `\ncold +0/1 +ContainerCreating .*\ngreedy +0/1 +OutOfcpu `)
	k.prints("describe pod greedy", "", `Warning +OutOfcpu .* kubelet +Node didn't have enough resource: cpu, requested: 1000, used: 1600, capacity: 2000`)
	k.prints("describe node n-00000", "", `(?s)Non-terminated Pods: +\(3 in total\).*Allocated resources.*cpu +1600m \(80%\)`)
	k.prints("delete pod web cold --timeout 60s", "", "deleted")
	k.prints("describe node n-00000", "", `(?s)Allocated resources.*cpu +500m \(25%\)`)
}

func TestWithoutKubeletsPodsStayPending(t *testing.T) {
	t.Parallel()
	terminalOnSlowRegistry(t, "--kubelets=false").prints("get pods", "", `\nold-placed0 +0/1 +Pending `)
}
