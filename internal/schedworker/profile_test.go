package schedworker

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
)

// twoFullNodes takes the start ranks of the pods on a and b, and the limit of a budget over the pod on b.
const twoFullNodes = `cluster:
  pools: [{nodes: 2, names: [a, b], resources: {cpu: 1}}]
  placed: [{template: free, on: [0], started: [%d]}, {template: kept, on: [1], started: [%d]}]
objects:
- {kind: PriorityClass, metadata: {name: high}, value: 9}
- {kind: PodDisruptionBudget, metadata: {name: kept}, spec: {selector: {matchLabels: {app: kept}}, %s}}
templates:
  free: {kind: Pod, spec: &spec {containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}}
  kept: {kind: Deployment, spec: {selector: {matchLabels: {app: kept}}, template: {metadata: {labels: {app: kept}}, spec: *spec}}}
workloads: [{template: free}]
load: {pods: 1}
`

const preemptor = podHeader + "spec: {priorityClassName: high, containers: [{name: c, image: i, resources: {requests: {cpu: 1}}}]}"

func TestAProfileIsAClusterWithAgesAndBudgets(t *testing.T) {
	file := filepath.Join(t.TempDir(), "mine.yaml")
	for _, c := range []struct {
		a, b        int
		limit, want string
	}{
		{1, 2, "minAvailable: 0", "b"},
		{2, 1, "minAvailable: 0", "a"},
		{0, 1, "minAvailable: 0", "a"},
		{1, 2, "minAvailable: 1", "a"},
		{1, 2, "minAvailable: 1%", "a"},
		{1, 2, "maxUnavailable: 1%", "b"},
		{1, 2, "maxUnavailable: 0", "a"},
	} {
		save(t, file, fmt.Sprintf(twoFullNodes, c.a, c.b, c.limit))
		if got := verdictsOf(t, preemptor, "--cluster "+file+" -f -")[0].Preemption; got == nil || got.Node != c.want || len(got.Ties) > 0 {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestProfilesThatExplainRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	text := fmt.Sprintf(twoFullNodes, 1, 2, "minAvailable: 0")
	save(t, "pod.yaml", preemptor)
	save(t, "mine.yaml", text)
	save(t, "basic", strings.Replace(text, "started: [1]", "started: [1, 2]", 1))
	save(t, "moving.yaml", text+"deployments: [{template: kept, replicas: 1}]\n")
	for clusters, want := range map[string]string{
		"-":                            "stdin: this is a profile",
		"mine.yaml --cluster pod.yaml": "as the only --cluster",
		"basic":                        "started: has 2 entries for 1 pods",
		"moving.yaml":                  "loadgen run --hold",
	} {
		if code, _, stderr := runExplain(t, text, "-f pod.yaml --cluster "+clusters); code != cli.BadInput || !strings.Contains(stderr, want) {
			t.Errorf("%s: got %d, %s", clusters, code, stderr)
		}
	}
}
