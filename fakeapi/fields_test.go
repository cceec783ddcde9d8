package fakeapi_test

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

func TestUnknownAndRepeatedFields(t *testing.T) {
	const (
		nodes, node       = "/api/v1/nodes?dryRun=All&", "/api/v1/nodes/a?"
		misspelt, unknown = `{"metadata":{"name":"a"},"spec":{"taint":[]}}`, `unknown field "spec.taint"`
		twice, repeated   = `{"metadata":{"name":"b","labels":{"x":"1","x":"2"}}}`, `duplicate field "metadata.labels.x"`
		merge, strategic  = "application/merge-patch+json", "application/strategic-merge-patch+json"
	)
	onBothServers(t, func(t *testing.T, config *rest.Config) {
		request{line: "POST /api/v1/nodes?fieldValidation=Strict", body: `{"metadata":{"name":"a"}}`}.wantCode(t, config, 201)
		request{line: "PUT " + node + "fieldValidation=strict", body: misspelt}.wantCode(t, config, 422)
		for _, c := range []struct {
			request
			accepted, refused int
			problem           string
		}{
			{request{line: "POST " + nodes, body: strings.Replace(misspelt, `"a"`, `"b"`, 1)}, 201, 400, unknown},
			{request{line: "POST " + nodes, body: twice}, 201, 400, repeated},
			{request{line: "POST " + nodes, contentType: "application/yaml", body: "metadata: {name: b}\nspec: {taint: []}"}, 201, 400, unknown},
			{request{line: "POST " + nodes, contentType: "application/yaml", body: "metadata: {name: b, name: b}"}, 201, 400, `key "name" already set`},
			{request{line: "PUT " + node, body: misspelt}, 200, 400, unknown},
			{request{line: "PUT /api/v1/nodes/a/status?", body: misspelt}, 200, 400, unknown},
			{request{line: "PATCH " + node, contentType: merge, body: misspelt}, 200, 422, unknown},
			{request{line: "PATCH " + node, contentType: strategic, body: misspelt}, 200, 422, unknown},
			{request{line: "PATCH " + node, contentType: merge, body: strings.Replace(twice, `"b"`, `"a"`, 1)}, 200, 422, repeated},
			{request{line: "PATCH " + node, contentType: "application/json-patch+json", body: `[{"op":"add","path":"/spec/taint","value":[]}]`}, 200, 422, unknown},
		} {
			for mode, want := range map[string]struct {
				code            int
				warned, refused bool
			}{"Strict": {c.refused, false, true}, "Warn": {c.accepted, true, false}, "": {c.accepted, true, false}, "Ignore": {c.accepted, false, false}} {
				r := c.request
				r.line += "fieldValidation=" + mode
				response := r.send(t, config)
				body, err := io.ReadAll(response.Body)
				check(t, err)
				check(t, response.Body.Close())
				var status metav1.Status
				if want.refused {
					check(t, json.Unmarshal(body, &status))
				}
				names := func(text string) bool { return strings.Contains(strings.ReplaceAll(text, `\"`, `"`), c.problem) }
				warnings := response.Header.Values("Warning")
				if response.StatusCode != want.code || slices.ContainsFunc(warnings, names) != want.warned || names(status.Message) != want.refused {
					t.Errorf("%s %s: got %d %q and warnings %q, want %+v about %s", r.line, r.body, response.StatusCode, status.Message, warnings, want, c.problem)
				}
			}
		}
	})
}
