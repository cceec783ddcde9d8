package loadgen

import (
	"strings"
	"testing"
)

func TestCheckSumsUpAClusterThatGrows(t *testing.T) {
	got := checkOutput(t, saveProfile(t, "p.yaml", `
cluster: {pools: [{name: a, nodes: 2, autoscale: {min: 1, max: 20, boot: 2s}}]}
objects: [{kind: Service, metadata: {name: api}, spec: {selector: {app: web}, ports: [{port: 80}]}}]
templates: {web: {kind: Pod, metadata: {labels: {app: web}}, spec: {containers: [{name: c, image: pause, resources: {requests: {cpu: 1}}}]}}}
workloads: [{template: web}]
deployments: [{name: shop, template: web, replicas: 3}]
load: {pods: 40}
steps: [{at: 1s, do: drain, pool: a, count: 1}]
traffic: {calls: [{from: shop, to: api}]}`))
	for _, want := range []string{"shop (3 replicas)", "drain at 1s", "a (1 to 20 nodes, 2s to boot)", "no packets sent: shop to api"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is missing from\n%s", want, got)
		}
	}
	if strings.Contains(got, "Warning") {
		t.Errorf("the pool can grow to hold all pods:\n%s", got)
	}
}
