package profile

import (
	"os"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	replayed  = "load: {arrival: {shape: trace, file: t.csv}}"
	threeRows = "arrival,lifetime,cpu\n0,,1\n0,,2\n4,9,3\n"
)

func TestListedWorkloadsAddUpToThePods(t *testing.T) {
	text := with("workloads: [{template: web, pods: 30}, {template: web, name: b, pods: 10}]", "load: {order: listed}")
	for want, o := range map[int]Overrides{40: {}, 8: {Pods: new(8)}} {
		p, err := LoadResolved([]byte(resolved(t, mustLoad(t, text, o))))
		if err != nil || p.Load.Pods != want || p.Workloads[0].Share() != 30 {
			t.Errorf("want %d pods: %+v, %v", want, p, err)
		}
	}
}

func TestSlipsInTheStorm(t *testing.T) {
	const indexed = `{labels: {a: "v{index}"}}`
	for _, c := range []struct {
		lines []string
		Overrides
		want string
	}{
		{[]string{"load: {order: listed}"}, Overrides{}, "workloads[0].pods: is missing"},
		{[]string{"load: {order: listed}", "workloads: [{template: web, pods: 1, weight: 2}]"}, Overrides{}, "remove the weight"},
		{[]string{"workloads: [{template: web, pods: 1}]"}, Overrides{}, "set load.order: listed"},
		{[]string{"load: {pods: 1, order: listd}"}, Overrides{}, `did you mean "listed"`},
		{[]string{`templates: {web: {kind: Pod, metadata: {labels: {a: "{index}-"}}, spec: {containers: [{name: c, image: i}]}}}`}, Overrides{}, "labels"},
		{[]string{"templates: {web: {kind: Deployment, spec: {template: {metadata: " + indexed + ", spec: {containers: [{name: c, image: i}]}}}}}"}, Overrides{}, "make this a Pod"},
		{[]string{"load: {pods: 1, arrival: {file: t.csv}}"}, Overrides{}, "only a trace has this"},
		{[]string{"load: {arrival: {shape: trace}}"}, Overrides{}, "file: is missing"},
		{[]string{"load: {arrival: {shape: trace, file: no.csv}}"}, Overrides{}, "no.csv: no such file"},
		{[]string{replayed}, Overrides{}, "only kubelets end pods"},
		{[]string{replayed, "kubelets: {}"}, Overrides{Pods: new(4)}, "--pods: the trace has only 3 pods"},
		{[]string{replayed}, Overrides{Pods: new(2), Rates: []sweep.Rate{5}}, "arrive at one moment"},
		{[]string{"load: {minPods: 4, arrival: {shape: trace, file: t.csv}}", "kubelets: {}"}, Overrides{}, "minPods: the trace has only 3"},
	} {
		_, err := loadFiles(t, map[string]string{"p.yaml": with(c.lines...), "t.csv": threeRows}, c.Overrides)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one problem: %s", c.lines, err, c.want)
		}
	}
}

func TestASavedProfileHoldsItsTraceToADigest(t *testing.T) {
	p, err := loadFiles(t, map[string]string{"p.yaml": with(replayed, "kubelets: {}"), "t.csv": threeRows}, Overrides{})
	if err != nil || p.Load.Pods != 3 || p.Sweep.Rates[0] != 0.5 {
		t.Fatalf("%+v, %v", p, err)
	}
	saved := resolved(t, p)
	if detached, err := LoadResolved([]byte(saved)); err != nil || detached.Load.Arrival.File != "" || detached.Load.Pods != 3 {
		t.Errorf("from another host it is %+v, %v", detached, err)
	}
	if _, err := loadText(saved, Overrides{}); err != nil {
		t.Error(err)
	}
	if err := os.WriteFile("t.csv", []byte(threeRows+"5,,1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := loadText(saved, Overrides{}); err == nil || !strings.Contains(err.Error(), "t.csv has changed") {
		t.Errorf("an edited trace gives %v", err)
	}
}
