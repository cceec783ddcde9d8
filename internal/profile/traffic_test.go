package profile

import (
	"fmt"
	"strings"
	"testing"
)

func serviceText(metadata, spec string) string {
	return "{kind: Service, metadata: {" + metadata + "}, spec: {ports: [{port: 80}], " + spec + "}}"
}

var calledServices = "objects: [" + strings.Join([]string{
	serviceText("name: api", "selector: {app: api}"),
	serviceText("name: twin", "selector: {app: a}"),
	serviceText("name: twin, namespace: shop", "selector: {app: b}"),
	serviceText("name: manual", "type: ClusterIP"),
	serviceText("name: odd", "selector: {app: a}, trafficDistribution: PreferSameZon"),
	serviceText("name: strict", "selector: {app: a}, internalTrafficPolicy: local"),
	serviceText("name: hinted, annotations: {service.kubernetes.io/topology-mode: Auto}", "selector: {app: a}"),
}, ", ") + "]"

func TestEachSlipInTrafficIsOneLocatedProblem(t *testing.T) {
	const sound = "calls: [{from: web, to: api}], "
	for traffic, want := range map[string]string{
		"calls: []":                                                                "needs at least one entry",
		"calls: [{from: wep, to: api}]":                                            `did you mean "web"?`,
		"calls: [{from: web}]":                                                     "to: is missing",
		"calls: [{from: web, to: apy}]":                                            `did you mean "api"?`,
		"calls: [{from: web, to: twin}]":                                           "write one as default/twin",
		"calls: [{from: web, to: manual}]":                                         "selects no pods",
		"calls: [{from: web, to: odd}]":                                            `did you mean "PreferSameZone"?`,
		"calls: [{from: web, to: strict}]":                                         `did you mean "Local"?`,
		"calls: [{from: web, to: hinted}]":                                         "not modelled",
		"calls: [{from: web, to: api, weight: 0}]":                                 "out of range",
		"calls: [{from: web, to: api}, {from: web, to: default/api}]":              "appears twice",
		sound + "networks: {mine: {sameNode: 1us, sameZone: 1ms}}":                 "crossZone: is missing",
		sound + "networks: {mine: {sameNode: -1us, sameZone: 1ms, crossZone: 1s}}": "out of range",
	} {
		_, err := loadText(with(calledServices, "traffic: {"+traffic+"}"), Overrides{})
		if got := fmt.Sprint(err); !strings.HasPrefix(got, "p.yaml:6:") || !strings.Contains(got, want) || strings.Contains(got, "\n") {
			t.Errorf("%s\ngot  %s\nwant %s", traffic, got, want)
		}
	}
	if _, err := loadText(with("traffic: {calls: [{from: web, to: api}]}"), Overrides{}); !strings.Contains(fmt.Sprint(err), "objects has none") {
		t.Errorf("without a Service: got %v", err)
	}
}

func TestACallFindsItsServiceByNamespace(t *testing.T) {
	p := mustLoad(t, with(calledServices, "traffic: {calls: [{from: web, to: shop/twin}]}"), Overrides{})
	if call := p.Traffic.Calls[0]; p.ServiceOf(call).Spec.Selector["app"] != "b" || call.Weight != 1 {
		t.Errorf("%+v goes to %v", call, p.ServiceOf(call))
	}
}
