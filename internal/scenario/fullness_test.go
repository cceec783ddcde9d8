package scenario

import (
	"fmt"
	"strings"
	"testing"
)

// tenNodes have 40 CPUs, and 4 of them are taken.
const tenNodes = "cluster: {pools: [{nodes: 10}], placed: [{template: large, pods: 4}]}"

func TestFullnessIsReachedWhenTheStormEnds(t *testing.T) {
	p := load(t, tenNodes, "workloads: [{template: small, weight: 10}, {template: large}]",
		"load: {pods: 44, warmup: 11}", "sweep: {fullness: [35, 50, 90]}")
	if err := Check(p); err != nil {
		t.Fatal(err)
	}
	for _, cell := range p.Cells() {
		s := build(t, p, cell)
		milliCPU, byNode, large := int64(10_000), map[string]int64{}, 0
		for _, pod := range s.Placed {
			request := int64(100)
			if strings.HasPrefix(pod.Name, "large") {
				request, large = 1000, large+1
			}
			milliCPU += request
			if byNode[pod.Spec.NodeName] += request; byNode[pod.Spec.NodeName] > 4000 {
				t.Errorf("%d%%: %s is overfull", cell.Fullness, pod.Spec.NodeName)
			}
		}
		if want := int64(400 * cell.Fullness); milliCPU != want {
			t.Errorf("%d%%: the storm ends with %dm taken, want %dm", cell.Fullness, milliCPU, want)
		}
		if cell.Fullness == 50 && large != 4+3 {
			t.Errorf("%d large pods are placed, want the profile's 4 and 3 for half of the 6 CPUs added", large)
		}
	}
}

func TestAFullnessOutOfReachIsRefusedAtItsLine(t *testing.T) {
	for _, c := range []struct{ workload, pods, fullness, want string }{
		{"{template: large}", "20", "50", "already take 60%"},
		{"{template: large}", "37", "100", "room for only 36 of the 37"},
		{"{template: large}", "1", "99", "no nearer than 97.5%"},
		{"{template: large, expect: wait}", "1", "50", "expected to wait"},
		{"{template: large, lifetime: 1s}", "1", "50", "lifetime"},
	} {
		p := load(t, tenNodes, "sweep: {fullness: "+c.fullness+"}", "kubelets: {}", "workloads: ["+c.workload+"]", "load: {pods: "+c.pods+"}")
		if got := fmt.Sprint(Check(p)); !strings.Contains(got, "p.yaml:2:") || !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
