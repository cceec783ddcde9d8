package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
)

const (
	perfConfig = `
- name: Devices
  workloadTemplate:
  - {opcode: createNodes, countParam: $pods, nodeTemplatePath: node.yaml}
  - {opcode: createPods, count: 20}
  - {opcode: deletePods, namespace: namespace-1, deletePodsPerSecond: 1, skipWaitToCompletion: true}
  - {opcode: createPods, countParam: $pods, podTemplatePath: pod.yaml, collectMetrics: true}
  workloads:
  - {name: lacking}
  - {name: whole, threshold: 90, params: {pods: 300}}
`
	perfNode = "status:\n  capacity:\n    pods: 9\n    cpu: 1\n    memory: 4Gi\n    example.com/slot-{{.Index}}: 1\n"
	perfPod  = "spec:\n  containers:\n  - name: c\n    image: pause\n    resources:\n      limits:\n        example.com/slot-{{.Index}}: 1\n"
)

func TestASchedulerPerfWorkloadIsListedImportedAndRun(t *testing.T) {
	work := t.TempDir()
	for name, text := range map[string]string{"perf.yaml": perfConfig, "node.yaml": perfNode, "pod.yaml": perfPod} {
		if err := os.WriteFile(filepath.Join(work, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	list := start(t, work, "import", "scheduler-perf", "perf.yaml")
	list.finish(cli.OK)
	want := regexp.MustCompile(`^Devices/lacking +cannot be imported: perf.yaml:4:.*\nDevices/whole +300 nodes, 300 measured pods\n$`)
	if !want.Match(list.stdout.Bytes()) {
		t.Errorf("stdout:\n%s", &list.stdout)
	}
	importTo := func(out, workload string) *invocation {
		return start(t, work, "import", "scheduler-perf", "perf.yaml", "--workload", workload, "--out", out)
	}
	importTo("mine.yaml", "Devices/lacking").finish(cli.BadInput, "no params")
	importTo("pod.yaml", "Devices/whole").finish(cli.BadInput, "--force")
	importTo("mine.yaml", "Devices/whole").finish(cli.OK, "threshold 90", "loadgen run mine.yaml")
	start(t, work, "run", "mine.yaml", "--out", "result").finish(cli.OK)
	wantCells(t, filepath.Join(work, "result"), 1, 1)
}
