package profile

import (
	"encoding/json"
	"path"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// Schema returns the JSON Schema of a profile's file. It admits whatever Load does, and
// leaves to Load the ranges, the names and the rules between keys.
func Schema() ([]byte, error) {
	b := &schemaBuilder{}
	b.Schemas = yamldoc.Schemas{
		Definitions: map[string]*jsonschema.Schema{},
		Custom: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[sweep.Rate](): {
			Description: "Pods a second, or max.",
			Types:       []string{"number", "string", "null"},
			Pattern:     `^[^!-~]*(` + yamldoc.AnyCase("max") + "|" + yamldoc.NumberPattern + `)[^!-~]*$`,
		}},
		Name:   definitionName,
		Refine: b.refine,
	}
	top := reflect.TypeFor[file]()
	b.Of(top)
	root := b.Definitions[definitionName(top)]
	delete(b.Definitions, definitionName(top))
	// Editors know this draft best.
	root.Schema, root.Title = "http://json-schema.org/draft-07/schema#", "Podstorm profile"
	root.Description = "A cluster, the pods to storm it with, and the settings to sweep."
	root.Type, root.Types, root.Definitions = "object", nil, b.Definitions
	text, err := json.MarshalIndent(root, "", "  ")
	return append(text, '\n'), err
}

// definitionName gives names such as Pool and core.v1.Pod.
func definitionName(t reflect.Type) string {
	if !strings.HasPrefix(t.PkgPath(), "k8s.io/") {
		name := strings.TrimPrefix(t.Name(), "written")
		return strings.ToUpper(name[:1]) + name[1:]
	}
	group, version := path.Split(t.PkgPath())
	return path.Base(group) + "." + version + "." + t.Name()
}

type schemaBuilder struct{ yamldoc.Schemas }

// refine describes a struct's keys, and narrows those that the loader checks or decodes later.
func (b *schemaBuilder) refine(t reflect.Type, s *jsonschema.Schema) {
	keys := s.Properties
	switch reflect.Zero(t).Interface().(type) {
	case file:
		// Not load, which --pods can stand in for.
		s.Required = []string{"cluster", "templates", "workloads"}
		keys["objects"].Items = b.orFile(reflect.TypeFor[fileName](), b.manifest(supportingTypes()...))
		keys["templates"].AdditionalProperties = b.orFile(reflect.TypeFor[reference](),
			b.manifest(reflect.TypeFor[corev1.Pod](), reflect.TypeFor[appsv1.Deployment]()))
	case writtenScheduler:
		keys["configs"].AdditionalProperties = b.orFile(reflect.TypeFor[fileName](), b.Of(reflect.TypeFor[configv1.KubeSchedulerConfiguration]()))
	case writtenStep:
		s.Required = []string{"do"}
		keys["do"], keys["until"] = enum(sortedWords(stepKeys)), enum(milestones)
		keys["objects"].Items = b.manifest(append(supportingTypes(), reflect.TypeFor[corev1.Node](), reflect.TypeFor[corev1.Pod]())...)
	case Cluster:
		s.Required = []string{"pools"}
	case Pool:
		s.Required = []string{"nodes"}
		keys["withoutLabels"].Items = enum(optionalLabels)
	case Placement, Deployment:
		s.Required = []string{"template"}
	case Workload:
		s.Required = []string{"template"}
		keys["expect"] = enum(expectations)
	case Offer:
		keys["order"] = enum(orders)
	case Arrival:
		keys["shape"] = enum(shapes)
	case Axes:
		keys["sharing"].Then.Items, keys["sharing"].Else = enum(Sharings), enum(Sharings)
	case Fault:
		s.Required = []string{"kind", "at"}
		keys["kind"], keys["role"] = enum(sortedWords(faultKeys)), enum(faultRoles)
		keys["roles"].Items, keys["resources"].Items = enum(faultRoles), enum(faultResources(apiext.Latency))
	case Call:
		s.Required = []string{"from", "to"}
	}
	for key, description := range keyDescriptions[definitionName(t)] {
		keys[key].Description = description
	}
}

// manifest is an object of one of the types, which its kind names.
func (b *schemaBuilder) manifest(types ...reflect.Type) *jsonschema.Schema {
	s := &jsonschema.Schema{Type: "object", Required: []string{"kind"}}
	var kinds []string
	for _, t := range types {
		kinds = append(kinds, t.Name())
		isKind := &jsonschema.Schema{Required: []string{"kind"}, Properties: map[string]*jsonschema.Schema{"kind": {Const: new(any(t.Name()))}}}
		s.AllOf = append(s.AllOf, &jsonschema.Schema{If: isKind, Then: b.Of(t)})
	}
	s.Properties = map[string]*jsonschema.Schema{"kind": enum(kinds)}
	return s
}

// orFile lets a reference to a file stand for what would be written in place.
func (b *schemaBuilder) orFile(ref reflect.Type, inPlace *jsonschema.Schema) *jsonschema.Schema {
	return &jsonschema.Schema{If: &jsonschema.Schema{Required: []string{"file"}}, Then: b.Of(ref), Else: inPlace}
}

func supportingTypes() (types []reflect.Type) {
	for _, kind := range apikinds.Supporting {
		types = append(types, reflect.TypeOf(kind.New()).Elem())
	}
	return types
}

// enum also admits null, which stands for an omitted key.
func enum(words []string) *jsonschema.Schema {
	s := &jsonschema.Schema{}
	for _, word := range words {
		s.Enum = append(s.Enum, word)
	}
	s.Enum = append(s.Enum, nil)
	return s
}
