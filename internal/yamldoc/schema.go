package yamldoc

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Schemas describes in JSON Schema what Decode takes. That is more than encoding/json does,
// which the library's own inference follows: any scalar as text, a quoted number, null for an omitted key.
type Schemas struct {
	// Definitions gains each type that Of meets.
	Definitions map[string]*jsonschema.Schema
	// Custom has the types that read their own text.
	Custom map[reflect.Type]*jsonschema.Schema
	// Name gives a struct or custom type its place in Definitions.
	Name func(reflect.Type) string
	// Refine adds to a struct's schema what its type cannot tell.
	Refine func(reflect.Type, *jsonschema.Schema)
}

// Of returns a new schema for t, which refers to Definitions.
func (s *Schemas) Of(t reflect.Type) *jsonschema.Schema {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if custom := s.Custom[t]; custom != nil {
		return s.define(s.Name(t), custom)
	}
	switch reflect.New(t).Interface().(type) {
	case *resource.Quantity:
		return s.scalar("quantity")
	case *metav1.Duration:
		return s.scalar("duration")
	case *Value, json.Unmarshaler:
		return &jsonschema.Schema{}
	case encoding.TextUnmarshaler:
		return s.scalar("text")
	case oneOrMore:
		return &jsonschema.Schema{If: &jsonschema.Schema{Type: "array"}, Then: &jsonschema.Schema{Items: s.Of(t.Elem())}, Else: s.Of(t.Elem())}
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Struct:
		return s.ofStruct(t)
	case t.Kind() == reflect.Map:
		return &jsonschema.Schema{Types: []string{"object", "null"}, AdditionalProperties: s.Of(t.Elem())}
	case t.Kind() == reflect.Slice:
		return &jsonschema.Schema{Types: []string{"array", "null"}, Items: s.Of(t.Elem())}
	case t.Kind() == reflect.String:
		return s.scalar("text")
	case t.Kind() == reflect.Bool:
		return s.scalar("boolean")
	case zero.CanInt(), zero.CanUint():
		return s.scalar("integer")
	case zero.CanFloat():
		return s.scalar("number")
	}
	return nothing()
}

func (s *Schemas) ofStruct(t reflect.Type) *jsonschema.Schema {
	name := s.Name(t)
	if known := s.Definitions[name]; known != nil {
		return s.define(name, known)
	}
	f := fieldsOf(t)
	object := &jsonschema.Schema{
		Types: []string{"object", "null"}, Properties: map[string]*jsonschema.Schema{}, PropertyOrder: f.names, AdditionalProperties: nothing(),
	}
	// It is defined first, for the types that hold themselves.
	ref := s.define(name, object)
	for _, key := range f.names {
		object.Properties[key] = s.Of(t.FieldByIndex(f.index[key]).Type)
	}
	s.Refine(t, object)
	return ref
}

func (s *Schemas) scalar(name string) *jsonschema.Schema { return s.define(name, scalars[name]) }

func (s *Schemas) define(name string, schema *jsonschema.Schema) *jsonschema.Schema {
	s.Definitions[name] = schema
	return &jsonschema.Schema{Ref: "#/definitions/" + name}
}

func nothing() *jsonschema.Schema { return &jsonschema.Schema{Not: &jsonschema.Schema{}} }

// NumberPattern matches at least the texts that are read as a floating-point number.
const NumberPattern = `[-+]?[0-9.][-+0-9a-fA-FpPxX._]*`

// A pattern binds only text, such as a quoted number or a word that YAML 1.2 no longer reads as a boolean.
var scalars = map[string]*jsonschema.Schema{
	"text":    {Types: []string{"string", "number", "boolean", "null"}},
	"boolean": {Types: []string{"boolean", "string", "null"}, Pattern: "^(" + AnyCase("true|false|yes|no|y|n|on|off") + ")$"},
	"integer": {Types: []string{"integer", "string", "null"}, Pattern: `^[-+]?([0-9][0-9_]*([eE]\+?[0-9]+)?|0[xX][0-9a-fA-F]+|0[oO][0-7]+)$`},
	"number":  {Types: []string{"number", "string", "null"}, Pattern: "^" + NumberPattern + "$"},
	"quantity": {
		Description: "An amount, such as 4, 100m or 32Gi.",
		Types:       []string{"string", "number", "null"},
		Pattern:     `^[^!-~]*[-+]?[0-9.]*([eE][-+]?[0-9]+|[KMGTPE]i|[numkMGTPE])?[^!-~]*$`,
	},
	"duration": {
		Description: "A duration with its unit, such as 500ms, 30s or 1h30m.",
		Types:       []string{"string", "integer", "null"},
		Pattern:     `^[-+]?(0|(([0-9]+\.?[0-9]*|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`,
		// Only 0 needs no unit.
		Minimum: new(0.0), Maximum: new(0.0),
	},
}

// AnyCase makes the lower-case letters of a pattern match in either case, for which JSON Schema has no flag.
func AnyCase(pattern string) string {
	var out strings.Builder
	for _, r := range pattern {
		if 'a' <= r && r <= 'z' {
			out.WriteString("[" + string(r) + strings.ToUpper(string(r)) + "]")
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
