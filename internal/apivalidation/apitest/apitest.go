// Package apitest holds requests and what a real kube-apiserver answered, for
// the tests of defaulting and validation. TestRecord renews the answers.
package apitest

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/json"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"
)

var (
	//go:embed cases.yaml
	casesFile []byte
	//go:embed answers.jsonl
	answersFile []byte
)

// baseObjects are what the cases patch, by resource.
var baseObjects = map[string]string{
	"pods":       `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p","namespace":"default"},"spec":{"containers":[{"name":"c","image":"pause:3"}]}}`,
	"nodes":      `{"apiVersion":"v1","kind":"Node","metadata":{"name":"n"}}`,
	"namespaces": `{"apiVersion":"v1","kind":"Namespace","metadata":{"name":"ns"}}`,
}

// Case is an object to create and, for some pods, a change to it.
type Case struct {
	Name     string          `json:"name"`
	Resource string          `json:"resource"`
	Create   json.RawMessage `json:"create"`
	// Update is a JSON merge patch.
	Update json.RawMessage `json:"update"`
	Answer Answer          `json:"-"`
}

// Answer is the outcome of a case's last request.
type Answer struct {
	Name string `json:"name"`
	// Refusals are sorted, and each reads "field: message".
	Refusals []string `json:"refusals,omitempty"`
	// Stored is the object that a create made, without the metadata that the server owns.
	Stored json.RawMessage `json:"stored,omitempty"`
}

// Cases returns every case with its recorded answer.
func Cases(t *testing.T) []Case {
	t.Helper()
	cases, answers := requests(t), json.NewDecoder(bytes.NewReader(answersFile))
	for i := range cases {
		if err := answers.Decode(&cases[i].Answer); err != nil || cases[i].Answer.Name != cases[i].Name {
			t.Fatalf("case %q has no answer (%v): see TestRecord", cases[i].Name, err)
		}
	}
	return cases
}

func requests(t *testing.T) []Case {
	t.Helper()
	var cases []Case
	if err := yaml.Unmarshal(casesFile, &cases); err != nil {
		t.Fatal(err)
	}
	for i := range cases {
		c := &cases[i]
		c.Resource = cmp.Or(c.Resource, "pods")
		c.Create = Patch(t, []byte(baseObjects[c.Resource]), c.Create)
	}
	return cases
}

// Patch applies a JSON merge patch.
func Patch(t *testing.T, object, patch []byte) []byte {
	t.Helper()
	patched, err := jsonpatch.MergePatch(object, patch)
	if err != nil {
		t.Fatal(err)
	}
	return patched
}

// Decode reads an object of a case.
func Decode[T any](t *testing.T, object []byte) *T {
	t.Helper()
	decoded := new(T)
	if err := yaml.UnmarshalStrict(object, decoded); err != nil {
		t.Fatal(err)
	}
	return decoded
}
