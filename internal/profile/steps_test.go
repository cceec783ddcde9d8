package profile

import (
	"strings"
	"testing"
	"time"
)

func TestStepsGetTheirDefaultsAndSurviveSaving(t *testing.T) {
	p := mustLoad(t, with("deployments: [{template: web, replicas: 3}]",
		"prepare: [{do: createPods, template: web, count: 2}, {do: cycle, every: 1s, objects: [{kind: Node, metadata: {name: n}}, "+
			"{kind: Pod, spec: {containers: [{name: c, image: pause}]}}]}]",
		"steps: [{at: 0s, do: fail, count: 1}, {at: 1s, do: fail, zone: zone-a, toleration: 0s}, {at: 1s, do: drain, share: 0.5}, "+
			"{at: 2s, do: scale, deployment: web, replicas: 0}]"), Overrides{})
	if p.Prepare[0].Until != Bound || p.Steps[0].Toleration.Duration != 5*time.Second || p.Steps[1].Toleration.Duration != 0 || p.Steps[2].Timeout != p.Load.Timeout {
		t.Errorf("got %+v and %+v", p.Prepare, p.Steps)
	}
	first := resolved(t, p)
	if second := resolved(t, mustLoad(t, first, Overrides{})); first != second {
		t.Errorf("saved as\n%s\nand then as\n%s", first, second)
	}
}

func TestBadStepsAreRefusedWithTheirPlace(t *testing.T) {
	for line, want := range map[string]string{
		"steps: [{at: 1s, do: drian}]":                                                     `steps[0].do: there is no action "drian": did you mean "drain"?`,
		"steps: [{at: -1s, do: sleep, for: 1s}]":                                           "steps[0].at: -1s is out of range",
		"prepare: [{at: 1s, do: sleep, for: 1s}]":                                          "prepare[0].at: these steps come one after another",
		"steps: [{at: 1s, do: drain, count: 1, surge: 2}]":                                 "steps[0].surge: drain does not have this",
		"steps: [{at: 1s, do: fail}]":                                                      "say which nodes to fail",
		"steps: [{at: 1s, do: fail, zone: zone-d}]":                                        `steps[0].zone: there is no zone "zone-d"`,
		"steps: [{at: 1s, do: fail, share: 25}]":                                           "steps[0].share: 25 is out of range",
		"steps: [{at: 1s, do: fail, share: 0.5, count: 1}]":                                "count says how many already",
		"steps: [{at: 1s, do: upgrade}]":                                                   "steps[0].pool: is missing",
		"steps: [{at: 1s, do: join, pool: pool1, count: 100000}]":                          "would grow to more than 100000",
		"steps: [{at: 1s, do: scale, deployment: web, replicas: 1}]":                       "there is nothing to scale",
		"prepare: [{do: createPods, template: web, count: 9999999999}]":                    "prepare[0].count: 9999999999 is out of range",
		"prepare: [{do: createPods, template: web, count: 600000, namespaces: [a, b]}]":    "more than 1000000 pods",
		"prepare: [{do: createPods, template: web, count: 1, finalizers: [not a name]}]":   "prepare[0].finalizers[0]: Invalid value",
		"prepare: [{do: deletePods, namespace: Shop}]":                                     "cannot name a namespace",
		"prepare: [{do: create, objects: [{kind: Pod}]}]":                                  `"Pod" cannot be used here`,
		"prepare: [{do: create, objects: [{kind: Node}]}]":                                 "prepare[0].objects[0].metadata.name",
		"prepare: [{do: create, objects: [&n {kind: Node, metadata: {name: n}}, *n]}]":     "Node n appears twice",
		"prepare: [{do: cycle, every: 1ns, objects: [{kind: Node, metadata: {name: n}}]}]": "prepare[0].every: 1ns is out of range",
		"deployments: [{template: web}]":                                                   "deployments[0].replicas: is missing",
		"deployments: [{template: web, replicas: 150001}]":                                 "150001 is out of range",
		"deployments: [{template: web, replicas: 1}, {template: web, replicas: 1}]":        "web appears twice",
	} {
		if _, err := loadText(with(line), Overrides{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot  %v\nwant %s", line, err, want)
		}
	}
}
