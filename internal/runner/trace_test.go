package runner

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// traceProfile has a node for one large pod at a time, so that five wait in line. One pod fits nowhere, and small ones go on ending for minutes.
func traceProfile(t *testing.T) (dir string, p *profile.Profile) {
	dir = t.TempDir()
	rows := "arrival,lifetime,cpu\n0,1,64\n" + strings.Repeat("0.1,0.05,3\n", 4) + "0.1,0,3\n"
	for i := range 100 {
		rows += fmt.Sprintf("0.2,%d,1m\n", 2*i+2)
	}
	must(t, os.WriteFile(filepath.Join(dir, "rows.csv"), []byte(rows), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "p.yaml"), []byte(`
cluster: {pools: [{nodes: 1, images: {"pause:3.10": 1Mi}}]}
kubelets: {}
templates: {pod: {kind: Pod, spec: {restartPolicy: Never, containers: [{name: c, image: "pause:3.10"}]}}}
workloads: [{template: pod}]
load: {timeout: 4s, arrival: {shape: trace, file: rows.csv}}`), 0o600))
	p, err := profile.Load(filepath.Join(dir, "p.yaml"), profile.Overrides{Generators: new(2)})
	must(t, err)
	return dir, p
}

func TestATraceEndsThoughPodsWaitAndItsResultStandsAlone(t *testing.T) {
	source, p := traceProfile(t)
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard, afterStorm: func(top *topology) {
		last, err := top.client().CoreV1().Pods("default").Get(t.Context(), "pod-105", metav1.GetOptions{})
		if must(t, err); last.Status.Phase != corev1.PodRunning {
			t.Errorf("the cell lasted until the longest-lived pod was %s", last.Status.Phase)
		}
	}})
	must(t, err)
	folder, err := result.Open(dir)
	must(t, err)
	cell := folder.Cells[0]
	for _, reason := range cell.InvalidBecause {
		if !strings.Contains(reason, "fell behind") { // A loaded machine may do that.
			t.Errorf("invalid because %s: %q", reason, cell.Findings)
		}
	}
	if cell.Pods != (result.Pods{Offered: 106, Bound: 105, Unschedulable: 1}) {
		t.Errorf("pods %+v, waiting %+v", cell.Pods, cell.Waiting)
	}

	must(t, os.RemoveAll(source))
	moved := filepath.Join(t.TempDir(), "moved")
	must(t, os.Rename(dir, moved))
	again, err := profile.Load(filepath.Join(moved, "profile.yaml"), profile.Overrides{})
	must(t, err)
	if again.Load.Arrival.SHA256 != p.Load.Arrival.SHA256 || again.Cells()[0] != cell.Point {
		t.Errorf("the saved profile offers %+v in %+v", again.Load, again.Cells())
	}
}

func TestGeneratorsOnAgentsRefuseATrace(t *testing.T) {
	_, p := traceProfile(t)
	if err := (Options{Profile: p, Agents: Agents{Roles: []agent.Role{agent.Generator}}}).checkPlaces(); err == nil || !strings.Contains(err.Error(), "this host's trace") {
		t.Errorf("got %v", err)
	}
}

func TestTheChurnProfileStaysAsFullAsItSays(t *testing.T) {
	// The pods are over twice as many as the nodes hold.
	const nodes, pods = 20, 600
	o := runBuiltIn(t, sweep.Schedworker, "churn", nodes, pods)[0]
	o.want(t, pods, 0)
	var taken, capacity int64
	for _, pod := range o.pods {
		taken += pod.Spec.Containers[0].Resources.Requests.Cpu().MilliValue()
	}
	for _, node := range o.nodes {
		capacity += node.Status.Allocatable.Cpu().MilliValue()
	}
	if percent := 100 * taken / capacity; percent < 79 || percent > 80 {
		t.Errorf("the cluster ends %d%% full, with %d pods", percent, len(o.pods))
	}
}
