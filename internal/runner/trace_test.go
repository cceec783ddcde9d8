package runner

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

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

func wantOffered(t *testing.T, dir string, pods result.Pods) result.Cell {
	t.Helper()
	folder, err := result.Open(dir)
	must(t, err)
	cell := folder.Cells[0]
	for _, reason := range cell.InvalidBecause {
		if !strings.Contains(reason, "fell behind") { // A loaded machine may do that.
			t.Errorf("invalid because %s: %q", reason, cell.Findings)
		}
	}
	if cell.Pods != pods {
		t.Errorf("pods %+v, want %+v; waiting %+v", cell.Pods, pods, cell.Waiting)
	}
	return cell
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
	cell := wantOffered(t, dir, result.Pods{Offered: 106, Bound: 105, Unschedulable: 1})

	must(t, os.RemoveAll(source))
	moved := filepath.Join(t.TempDir(), "moved")
	must(t, os.Rename(dir, moved))
	again, err := profile.Load(filepath.Join(moved, "profile.yaml"), profile.Overrides{})
	must(t, err)
	if again.Load.Arrival.SHA256 != p.Load.Arrival.SHA256 || again.Cells()[0] != cell.Point {
		t.Errorf("the saved profile offers %+v in %+v", again.Load, again.Cells())
	}
}

// fullnessAtEachBinding follows the CPU that bound pods request, as a percentage of the nodes'.
// The function that it returns waits for that many bindings.
func fullnessAtEachBinding(t *testing.T, top *topology, bindings int) func() []float64 {
	core := top.client().CoreV1()
	nodes, err := core.Nodes().List(t.Context(), metav1.ListOptions{})
	must(t, err)
	before, err := core.Pods("").List(t.Context(), metav1.ListOptions{})
	must(t, err)
	changes, err := core.Pods("").Watch(t.Context(), metav1.ListOptions{ResourceVersion: before.ResourceVersion, FieldSelector: "spec.nodeName!="})
	must(t, err)
	var taken, capacity float64
	for _, node := range nodes.Items {
		capacity += float64(node.Status.Allocatable.Cpu().MilliValue())
	}
	cpuOf := func(pod *corev1.Pod) float64 {
		return float64(pod.Spec.Containers[0].Resources.Requests.Cpu().MilliValue())
	}
	for i := range before.Items {
		taken += cpuOf(&before.Items[i])
	}
	done := make(chan []float64, 1)
	go func() {
		defer changes.Stop()
		var percents []float64
		for change := range changes.ResultChan() {
			switch pod, _ := change.Object.(*corev1.Pod); change.Type {
			case watch.Added:
				taken += cpuOf(pod)
				percents = append(percents, 100*taken/capacity)
			case watch.Deleted:
				taken -= cpuOf(pod)
			}
			if len(percents) == bindings {
				break
			}
		}
		done <- percents
	}()
	return func() []float64 {
		defer time.AfterFunc(time.Minute, changes.Stop).Stop()
		return <-done
	}
}

func TestTheChurnProfileStaysAsFullAsItSays(t *testing.T) {
	// The pods are more than the nodes hold. A low backlog keeps a slow machine from binding many before the first leaves.
	const nodes, pods = 40, 800
	p, err := profile.Load("churn", profile.Overrides{Nodes: []int{nodes}, Pods: new(pods), Rates: []sweep.Rate{sweep.Max}})
	must(t, err)
	p.Load.Backlog = 5
	var await func() []float64
	var percents []float64
	dir, err := Run(t.Context(), Options{Profile: p, Out: filepath.Join(t.TempDir(), "out"), Progress: io.Discard,
		onStorm:    func(top *topology) { await = fullnessAtEachBinding(t, top, pods) },
		afterStorm: func(*topology) { percents = await() },
	})
	must(t, err)
	wantOffered(t, dir, result.Pods{Offered: pods, Bound: pods})
	if slices.Sort(percents); len(percents) != pods {
		t.Fatalf("saw %d of %d bindings", len(percents), pods)
	}
	if least, median := percents[0], percents[pods/2]; least < 79 || median > 85 {
		t.Errorf("the cluster was from %.1f%% to %.1f%% full, with a median of %.1f%%", least, percents[pods-1], median)
	}
}
