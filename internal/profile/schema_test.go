package profile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"go.yaml.in/yaml/v3"

	"github.com/podstorm/podstorm/internal/profile/schematest"
	"github.com/podstorm/podstorm/profiles"
)

func mustSchema(t testing.TB) []byte {
	t.Helper()
	schema, err := Schema()
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func builtInText(t testing.TB, name string) []byte {
	t.Helper()
	text, err := profiles.Files.ReadFile(name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestTheCheckedInSchemaIsFresh(t *testing.T) {
	if saved, err := os.ReadFile("../../profiles/profile.schema.json"); err != nil || !bytes.Equal(saved, mustSchema(t)) {
		t.Errorf("profiles/profile.schema.json is stale (%v): run make schema", err)
	}
}

func TestSchemaDescribesEveryKeyOfOurOwn(t *testing.T) {
	var root jsonschema.Schema
	if err := json.Unmarshal(mustSchema(t), &root); err != nil {
		t.Fatal(err)
	}
	root.Definitions["File"] = &root
	for name, definition := range root.Definitions {
		for key, schema := range definition.Properties {
			if fromKubernetes := strings.Contains(name, "."); !fromKubernetes && schema.Description == "" {
				t.Errorf("add %s.%s to keyDescriptions", name, key)
			}
		}
	}
	for name := range keyDescriptions {
		if root.Definitions[name] == nil {
			t.Errorf("keyDescriptions has %s, and the schema does not", name)
		}
	}
}

func TestSchemaAdmitsTheBuiltInProfiles(t *testing.T) {
	validate := schematest.Compile(t, mustSchema(t))
	for _, name := range profiles.Names() {
		text := builtInText(t, name)
		if err := validate(text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		if err := validate([]byte(resolved(t, mustLoad(t, string(text), Overrides{})))); err != nil {
			t.Errorf("%s, resolved: %v", name, err)
		}
	}
}

// unusualLines load, though a schema drawn from the Go types alone would refuse them.
var unusualLines = []string{
	"name: 2024",
	"seed: '18446744073709551615'",
	"kubelets: {pullRate: ' 1e9 ', imageSize: 2.5Gi, startTime: 0}",
	"kubelets:",
	"load: {pods: '5_000', warmup: 1E2, backlog: '0x7D0', timeout: 1m.5s, order: null}",
	"load: {pods: 9, arrival: {shape: ramp, from: '.5'}}\nsweep: {rate: 5}",
	"sweep: {rate: [MAX, '1e3', 0.5], workers: 2, check: [on, OFF], sharing: shard, staleness: [0, 5000µs]}",
	"scheduler: {events: Yes, configs: {a: {}, b: {profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]}]}}}",
	"steps: [{do: cycle, every: 1s, objects: [{kind: Pod, spec: {containers: [{name: c, image: i}]}}]}]",
	"objects: [{kind: PodDisruptionBudget, metadata: {name: b, creationTimestamp: 2024-01-01T00:00:00Z}, spec: {minAvailable: 50%}}]",
	pool("labels: {a: 1.10, b: , c: true}, zones: [1, 2], cordoned: n"),
	pool("<<: {maxPods: 30}"),
	placed("template: web, on: [0, 3], pools: [pool1]"),
	podSpec("volumes: [{name: v, configMap: {name: m, defaultMode: 0644}}]"),
}

func TestSchemaAdmitsUnusualSpellings(t *testing.T) {
	validate := schematest.Compile(t, mustSchema(t))
	for _, line := range unusualLines {
		_, err := loadText(with(line), Overrides{})
		if err = errors.Join(err, validate([]byte(with(line)))); err != nil {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestSchemaAdmitsEveryRespellingThatLoads(t *testing.T) {
	validate, loaded := schematest.Compile(t, mustSchema(t)), 0
	for _, name := range []string{"faults", "drift", "conflicts", "consolidate", "startup"} {
		var document yaml.Node
		if err := yaml.Unmarshal(builtInText(t, name), &document); err != nil {
			t.Fatal(err)
		}
		for _, node := range valuesBelow(document.Content[0]) {
			original := *node
			for _, *node = range []yaml.Node{{Tag: "!!null", Value: "null"}, {Tag: "!!str"}, {Tag: "!!int", Value: "0"}, {Tag: "!!str", Value: original.Value}} {
				node.Kind = yaml.ScalarNode
				text, err := yaml.Marshal(&document)
				if _, refusal := loadText(string(text), Overrides{}); err != nil || refusal != nil {
					continue
				}
				loaded++
				if err := validate(text); err != nil {
					t.Errorf("%s with %q on line %d: %v", name, node.Value, original.Line, err)
				}
			}
			*node = original
		}
	}
	if loaded < 300 {
		t.Errorf("only %d respellings load", loaded)
	}
}

func valuesBelow(node *yaml.Node) (values []*yaml.Node) {
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; !isKey {
			values = append(append(values, child), valuesBelow(child)...)
		}
	}
	return values
}

func TestSchemaRefusesMistakesWhereTheyAre(t *testing.T) {
	validate := schematest.Compile(t, mustSchema(t))
	for line, where := range map[string]string{
		"repaets: 2":                                   "'repaets' not allowed",
		"repeats: 1.5":                                 "/repeats",
		"cluster: {pools: [{}]}":                       "missing property 'nodes'",
		"cluster: {pools: {nodes: 3}}":                 "/cluster/pools",
		"cluster: {pools: [{nodes: many}]}":            "/cluster/pools/0/nodes",
		pool("maxPod: 30"):                             "'maxPod' not allowed",
		pool("cordoned: maybe"):                        "/cluster/pools/0/cordoned",
		pool("resources: {memory: 32GB}"):              "/resources/memory",
		"load: {pods: 9, timeout: 30}":                 "/load/timeout",
		"load: {pods: 9, arrival: {shape: sine}}":      "/load/arrival/shape",
		"sweep: {rate: [100, fast]}":                   "/sweep/rate/1",
		"sweep: {sharing: shards}":                     "/sweep/sharing",
		"steps: [{do: reboot}]":                        "/steps/0/do",
		"faults: [{kind: kill, at: 1s, role: db}]":     "/faults/0/role",
		"templates: {web: {kind: Job}}":                "/templates/web/kind",
		"templates: {web: {file: a, kynd: b}}":         "'kynd' not allowed",
		container("resource: {}"):                      "/templates/web/spec/containers/0",
		"objects: [{kind: Service, spec: {port: 80}}]": "/objects/0/spec",
		"scheduler: {configs: {a: {profile: []}}}":     "/scheduler/configs/a",
	} {
		if err := validate([]byte(with(line))); !strings.Contains(fmt.Sprint(err), where) {
			t.Errorf("%s: got %v, want %s", line, err, where)
		}
		if _, err := loadText(with(line), Overrides{}); err == nil {
			t.Errorf("%s is no mistake", line)
		}
	}
}

func FuzzSchemaAdmitsWhatLoads(f *testing.F) {
	validate := schematest.Compile(f, mustSchema(f))
	for _, line := range unusualLines {
		f.Add(with(line))
	}
	f.Fuzz(func(t *testing.T, text string) {
		// An editor takes each document of a file alone, where the loader skips the empty ones.
		if _, err := loadText(text, Overrides{}); err != nil || strings.Contains(text, "---") {
			return
		}
		if err := validate([]byte(text)); err != nil && !errors.Is(err, schematest.ErrNotJSON) {
			t.Error(err)
		}
	})
}
