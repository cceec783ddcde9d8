package profile

import (
	"strings"
	"testing"
)

const (
	scalingPool    = "cluster: {pools: [{nodes: 2, autoscale: {max: 5}}]}"
	spreadTemplate = "templates: {web: {kind: Pod, metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}], topologySpreadConstraints: " +
		"[{topologyKey: k, maxSkew: 1, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {a: b}}}]}}}"
	webDeployment = "deployments: [{name: site, template: web, replicas: 3}]"
)

func TestControllersHaveDefaultsThatLoadAgain(t *testing.T) {
	terse := with(scalingPool, spreadTemplate, webDeployment, "autoscaler: {consolidate: {}}", "descheduler: {}")
	explicit := with("cluster: {pools: [{nodes: 2, autoscale: {min: 0, max: 5, boot: 0s}}]}", spreadTemplate, webDeployment,
		"autoscaler: {every: 1s, consolidate: {below: 50, after: 5s, timeout: 30s}}", "descheduler: {every: 1s, start: 0s, maxEvictions: 10}")
	want := resolved(t, mustLoad(t, explicit, Overrides{}))
	for _, text := range []string{terse, want} {
		if got := resolved(t, mustLoad(t, text, Overrides{})); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	if a := mustLoad(t, with(scalingPool), Overrides{}).Autoscaler; a == nil || a.Consolidate != nil {
		t.Errorf("a pool with autoscale gives %+v", a)
	}
}

func TestControllerProblemsNameTheirPlaceAndCure(t *testing.T) {
	pool := func(autoscale string) string { return "cluster: {pools: [{nodes: 2, autoscale: " + autoscale + "}]}" }
	for want, lines := range map[string][]string{
		"autoscale.max: is missing":                   {pool("{min: 1}")},
		"autoscale.max: the pool starts with 2 nodes": {pool("{max: 1}")},
		"autoscale.max: 1000000000 is out of range":   {pool("{max: 1000000000}")},
		"autoscale.min: the pool starts with 2 nodes": {pool("{min: 3, max: 4}")},
		"autoscale.boot: -1s is out of range":         {pool("{max: 4, boot: -1s}")},
		"autoscaler: no pool may grow":                {"autoscaler: {every: 1s}"},
		"autoscaler.every: 1ms is out of range":       {scalingPool, "autoscaler: {every: 1ms}"},
		"consolidate.below: 0 is out of range":        {scalingPool, "autoscaler: {consolidate: {below: 0}}"},
		"descheduler: there is nothing to repair":     {spreadTemplate, "descheduler: {}"},
		"descheduler.maxEvictions: 0 is out of range": {spreadTemplate, webDeployment, "descheduler: {maxEvictions: 0}"},
		"descheduler.start: 48h0m0s is out of range":  {spreadTemplate, webDeployment, "descheduler: {start: 48h}"},
	} {
		if _, err := loadText(with(lines...), Overrides{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", lines, err, want)
		}
	}
}
