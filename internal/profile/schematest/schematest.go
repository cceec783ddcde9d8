// Package schematest checks YAML against a JSON Schema as an editor does, with none of the loader's code.
package schematest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"
)

// ErrNotJSON is for YAML that JSON cannot hold, such as .inf, and so no schema can judge.
var ErrNotJSON = errors.New("the YAML has no JSON form")

// Compile checks a schema against its draft, and returns its validator.
func Compile(t testing.TB, schema []byte) func(text []byte) error {
	t.Helper()
	const url = "urn:schema"
	compiler := jsonschema.NewCompiler()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(schema))
	if err == nil {
		err = compiler.AddResource(url, document)
	}
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := compiler.Compile(url)
	if err != nil {
		t.Fatal(err)
	}
	return func(text []byte) error {
		instance, err := asJSON(text)
		if err != nil {
			return fmt.Errorf("%w: %w", ErrNotJSON, err)
		}
		return compiled.Validate(instance)
	}
}

// asJSON reads YAML 1.2, in which the key on is text. sigs.k8s.io/yaml would make it true.
func asJSON(text []byte) (value any, err error) {
	if err = yaml.Unmarshal(text, &value); err != nil {
		return nil, err
	}
	if text, err = json.Marshal(value); err != nil {
		return nil, err
	}
	return jsonschema.UnmarshalJSON(bytes.NewReader(text))
}
