package conformance

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

// tampering rewrites the bodies that a server sends.
type tampering struct {
	http.RoundTripper
	old, new string
}

func (t *tampering) RoundTrip(request *http.Request) (*http.Response, error) {
	got, err := t.RoundTripper.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer got.Body.Close()
	body, err := io.ReadAll(got.Body)
	got.Body = io.NopCloser(strings.NewReader(strings.ReplaceAll(string(body), t.old, t.new)))
	return got, err
}

func TestTheComparisonCanFail(t *testing.T) {
	honest, liar := startFake(t, realName), startFake(t, fakeName)
	lie := &tampering{RoundTripper: liar.client.Transport}
	liar.client.Transport = lie
	const (
		create = `201 POST /api/v1/namespaces?dryRun=All
  metadata: {generateName: drawn-, annotations: {since: "2020-01-01T00:00:00Z", wait: 1s}}
`
		miss = "404 GET /api/v1/nodes/a\n"
	)
	for _, c := range []struct{ name, script, old, new, want string }{
		{name: "two honest servers", script: create + miss},
		{"a value", create, "Active", "Idle", `.status.phase: "Idle"`},
		{"a missing field", create, `"kind":"Namespace",`, "", `.kind: "Namespace"`},
		{"a malformed uid", create, `"uid":"`, `"uid":"x`, `"x<uid>"`},
		{"a time that the script gave", create, "2020-01-01", "2020-01-02", "2020-01-02"},
		{"a duration that is no age", create, `"1s"`, `"0s"`, `"0s"`},
		{"a reason", miss, `"NotFound"`, `"Gone"`, `.reason: "Gone"`},
		{"a type", miss, "404", `"404"`, `.code: "404"`},
		{"a marked difference", miss + "  > differs x message", "not found", "missing", ""},
		{"a mark with no difference", miss + "  > differs x message", "", "", "remove the mark"},
		{"a difference beside the mark", miss + "  > differs x message", "nodes", "pods", `.details.kind: "pods"`},
		{"a difference beside the mark's group", miss + "  > differs x (not|never) ", `\" not found`, `\" never seen`, "seen"},
		{name: "a code that neither gives", script: "200 GET /api/v1/nodes/a", want: "got code 404, want 200"},
		{name: "a text that neither gives", script: miss + "  > has Gone", want: "lacks Gone"},
	} {
		steps, err := parse(c.name, c.script)
		check(t, err)
		lie.old, lie.new = c.old, c.new
		err = errors.Join(disagreements(t.Context(), honest, liar, "default", steps)...)
		if (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.name, err, c.want)
		}
	}
}

func TestTheOrderOfPrintedLinesCounts(t *testing.T) {
	if compare([]string{"a", "b"}, []string{"b", "a"}, nil) == nil {
		t.Error("lines in another order pass as equal")
	}
}
