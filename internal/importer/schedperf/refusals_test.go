package schedperf

import (
	"errors"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/importer"
)

const (
	fromT  = someNodes + "- {opcode: createPods, count: 300, podTemplatePath: t.yaml, collectMetrics: true}\n"
	window = someNodes + "- {opcode: startCollectingMetrics, namespaces: [a]}\n"
	unseen = "- {opcode: createPods, count: 1, namespace: a, skipWaitToCompletion: true}\n"
)

var refusals = []struct{ ops, template, place, text string }{
	{someNodes + measured + "- {opcode: updateAny}", "", "perf.yaml:6:", `"updateAny" is not supported: an import takes barrier,`},
	{someNodes + "- {opcode: createPods, count: 1, signatureBatchSizeParam: $few}", "", "perf.yaml:5:", "signatureBatchSize is not supported"},
	{someNodes + measured + "featureGates: {NodeDeclaredFeatures: true}", "", "perf.yaml:6:", "NodeDeclaredFeatures=true changes"},
	{window + unseen + "- {opcode: churn, namespace: a, templatePaths: [t.yaml]}", "", "perf.yaml:7:", "churn while measured pods wait"},
	{someNodes + unseen + "- {opcode: churn, namespace: a, templatePaths: [t.yaml]}\n- {opcode: deletePods, namespace: a, labelSelector: {k: v}}",
		"kind: Pod\nmetadata: {labels: {k: v}}", "perf.yaml:7:", "picks the pods of churn"},
	{someNodes + "- {opcode: createPods, count: 1, colour: red}", "", "perf.yaml:5:", `unknown key "colour"`},
	{someNodes + "- {opcode: createPods, countParam: $fwe}", "", "perf.yaml:5:", `no parameter "fwe"`},
	{someNodes + "- {opcode: createPods, countParam: few}", "", "perf.yaml:5:", "start it with $"},
	{someNodes + "- {opcode: createPods, countParam: $word}", "", "perf.yaml:2:", "whole number"},
	{someNodes + "- {opcode: createPods}", "", "perf.yaml:5:", "no count"},
	{someNodes + "- {opcode: createPods, count: -1}", "", "perf.yaml:5:", "negative"},
	{someNodes + "- {opcode: createPods, count: 9000000000000}", "", "perf.yaml:5:", "smaller counts"},
	{"- {opcode: createNodes, count: 200000}", "", "perf.yaml:4:", "too many"},
	{someNodes + "- {opcode: createPods, count: 1}", "", "perf.yaml:3:", "no pods are measured"},
	{measured, "", "perf.yaml:4:", "no nodes"},
	{someNodes + "- {opcode: createPods, count: 1, podTemplatePath: gone.yaml}", "", "perf.yaml:5:", "gone.yaml"},
	{someNodes + measured + someNodes + measured, "", "perf.yaml:6:", "createNodes between two measured ops"},
	{window + unseen + "- {opcode: deletePods, namespace: b}", "", "perf.yaml:7:", "deletePods while measured pods wait"},
	{someNodes + unseen + "- {opcode: startCollectingMetrics, namespaces: [a]}", "", "perf.yaml:6:", "pods that wait already"},
	{someNodes + "- {opcode: stopCollectingMetrics}", "", "perf.yaml:5:", "no metrics"},
	{someNodes + "- {opcode: createPods, count: 1, steadyState: true}", "", "perf.yaml:5:", "steadyState"},
	{someNodes + "- {opcode: churn, mode: shuffle}", "", "perf.yaml:5:", `"shuffle"`},
	{someNodes + measured + "featureGates: {StorageCapacityScoring: true}", "", "perf.yaml:6:", "StorageCapacityScoring=true changes"},
	{someNodes + measured + "featureGates: {Novelty: true}", "", "perf.yaml:6:", "Novelty=true is unknown"},
	{someNodes + measured + "schedulerConfigPath: t.yaml", "\nextenders: [{urlPrefix: x}]", "t.yaml:2:", "extenders"},
	{someNodes + "- {opcode: createAny, templatePath: t.yaml}", "\nkind: DeviceClass", "t.yaml:2:", `"DeviceClass" is not supported`},
	{"- {opcode: createNodes, count: 2, nodeTemplatePath: t.yaml}", "metadata: {name: twin}", "perf.yaml:4:", "one name"},
	{"- {opcode: createNodes, count: 2, nodeTemplatePath: t.yaml}\n" + measured, "metadata: {labels: {a: b c}}", "perf.yaml:4:", "labels"},
	{someNodes + "- {opcode: createPods, count: 2, namespace: a, podTemplatePath: t.yaml}\n- {opcode: deletePods, namespace: a, labelSelector: {k: v1}}",
		"metadata: {labels: {k: 'v{{.Index}}'}}", "perf.yaml:6:", "only some"},
	{fromT, "spec:\n  " + containers + "\n  resourceClaims: [{name: a, resourceClaimName: b}]", "t.yaml:3:", "spec.resourceClaims: dynamic resource allocation"},
	{fromT, "spec:\n  " + containers + "\n  nodeSelecter: {}", "t.yaml:3:", `did you mean "nodeSelector"`},
	{fromT, "kind: Node", "t.yaml:1:", "needs a Pod"},
	{fromT, "kind: Pod\n---\nkind: Pod", "t.yaml:3:", "second YAML document"},
	{fromT, "spec: {hostname: 'h{{.Index}}', " + containers + "}", "perf.yaml:5:", "more than 200 kinds of pod"},
	{fromT, "\nkind: {{.missing}}", "t.yaml:2:", "templateParams"},
	{fromT, "\nkind: {{shout .Index}}", "t.yaml:2:", `"shout" not defined`},
	{fromT, "\nkind: {{div 1 .Index}}", "t.yaml:2:", "division by zero"},
	{fromT, "\n{{if true}}{{range 9000000000}}{{end}}{{end}}", "t.yaml:2:", "range"},
	{fromT, `{{$a := "ab"}}` + strings.Repeat("{{$a = print $a $a}}", 60), "t.yaml:", "too much text"},
}

func TestRefusalsNameTheCauseAndItsLine(t *testing.T) {
	for _, tc := range refusals {
		_, err := importOps(tc.ops, files{"t.yaml": tc.template})
		if err == nil || !strings.HasPrefix(err.Error(), tc.place) || !strings.Contains(err.Error(), tc.text) {
			t.Errorf("got %v, want %q at %s", err, tc.text, tc.place)
		}
	}
}

func TestAFileThatIsNoConfigurationIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                  "has 0 workloads",
		"kind: Pod":         "not a template",
		"- name: A":         "needs workloads",
		"- workloads: [{}]": "name: is missing",
		config(measured) + "\n" + config(measured): "Case/small appears twice",
	} {
		if _, err := open("f", files{"f": text}.read); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, tc := range refusals {
		f.Add(config(tc.ops), tc.template)
	}
	f.Add(config("- {opcode: createNodes, count: 2, nodeTemplatePath: t.yaml}\n"+measured), "metadata: {labels: {k: 'v{{.Index}}'}}\n"+capacity)
	f.Add(config(someNodes+"- {opcode: churn, templatePaths: [t.yaml]}\n"+measured), "kind: Pod\nspec: {priority: 3, "+containers+"}")
	f.Fuzz(func(t *testing.T, text, template string) {
		file, err := open("perf.yaml", files{"perf.yaml": text, "t.yaml": template}.read)
		if err != nil {
			return
		}
		file.budget = budget{objects: 500, renderings: 50}
		switch draft, err := file.Import(file.Workloads()[0]); {
		case err == nil:
			if err := draft.Check(); err != nil {
				t.Errorf("accepted, but: %v", err)
			}
		case errors.Is(err, importer.ErrUnusable) || !strings.HasPrefix(err.Error(), "perf.yaml") && !strings.HasPrefix(err.Error(), "t.yaml") && !strings.HasPrefix(err.Error(), "default"):
			t.Errorf("refused without a place: %v", err)
		}
	})
}
