package profile

import (
	"fmt"
	"strings"
	"testing"
)

const ownPercentage = `apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
percentageOfNodesToScore: 20
parallelism: 4
profiles: [{schedulerName: default-scheduler, percentageOfNodesToScore: 35}]
`

func TestConfigurationsAreAnAxisAndKeepTheirPercentageUnlessItIsSwept(t *testing.T) {
	files := map[string]string{"p.yaml": with("scheduler: {configs: {replaced: {}}}"), "my config.yaml": ownPercentage}
	for want, percentages := range map[string][]int{
		"default/0=0 my-config/35=35":                             nil,
		"default/0=0 my-config/0=0 default/70=70 my-config/70=70": {0, 70},
	} {
		p, err := loadFiles(t, files, Overrides{Configs: []string{"my config.yaml", "default"}, Percentages: percentages})
		if err != nil {
			t.Fatal(err)
		}
		if len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], "my-config, parallelism") {
			t.Errorf("warnings %q", p.Warnings)
		}
		p = mustLoad(t, resolved(t, p), Overrides{})
		var got []string
		for _, cell := range p.Cells() {
			given := &Profile{Templates: p.Templates, Workloads: p.Workloads, Scheduler: Scheduler{Configs: configs{"": p.SchedulerConfig(cell)}}}
			got = append(got, fmt.Sprintf("%s/%d=%d", cell.Config, cell.Percentage, given.configuredPercentage("")))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("cells, with what their scheduler is given, are %q; want %s", got, want)
		}
	}
}

func TestEveryConfigurationMustServeEveryWorkload(t *testing.T) {
	text := with(podSpec("schedulerName: packer"), "scheduler: {configs: {a: {profiles: [{schedulerName: packer}]}, b: {}}}")
	if _, err := loadText(text, Overrides{}); err == nil || strings.Contains(err.Error(), "\n") || !strings.Contains(err.Error(), "the configuration b has no profile") {
		t.Errorf("got %v", err)
	}
}

func TestGatedPodsNeedTheGatesPlugin(t *testing.T) {
	text := with(podSpec("schedulingGates: [{name: a}]"), "scheduler: {configs: {a: {profiles: [{plugins: {preEnqueue: {disabled: [{name: SchedulingGates}]}}}]}}}")
	if _, err := loadText(text, Overrides{}); err == nil || !strings.Contains(err.Error(), "has SchedulingGates off") {
		t.Errorf("got %v", err)
	}
}

func TestOneFileGivesATemplateAndItsObjects(t *testing.T) {
	p, err := loadFiles(t, map[string]string{
		"p.yaml": with("templates: {web: {file: all.yaml}}", "objects: [{file: all.yaml}]"),
		"all.yaml": `{kind: ConfigMap, metadata: {name: other}}
---
{kind: PriorityClass, metadata: {name: high, resourceVersion: "7"}, value: 9}
---
{kind: Pod, spec: {priorityClassName: high, containers: [{name: c, image: i}]}}`,
	}, Overrides{})
	if err != nil || len(p.Objects) != 1 || p.Objects[0].GetName() != "high" || p.Objects[0].GetResourceVersion() != "" {
		t.Fatalf("got %+v, %v", p, err)
	}
	if len(p.Warnings) != 1 || !strings.Contains(p.Warnings[0], `all.yaml:1:1: the kind "ConfigMap"`) {
		t.Errorf("warnings %q", p.Warnings)
	}
}
