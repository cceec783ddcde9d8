package snapshot

import (
	"flag"
	"os"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/manifest/dump"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

const variedCluster = "testdata/cluster.yaml"

// TestMain fixes the seed of the property test. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// failer is a test or a property test.
type failer interface {
	Helper()
	Fatal(...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func objectsIn(t *testing.T, path string) (objects []apikinds.Object) {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	must(t, dump.Read(t.Context(), path, file, func(object apikinds.Object) {
		dump.Complete(object)
		objects = append(objects, object)
	}))
	return objects
}

func imported(t *testing.T, text string) importer.Draft {
	t.Helper()
	draft, err := FromFiles(t.Context(), []string{"-"}, strings.NewReader(text), Options{})
	must(t, err)
	must(t, draft.Check())
	return draft
}

func textOf(t failer, draft importer.Draft) string {
	t.Helper()
	text, err := draft.Text()
	must(t, err)
	return string(text)
}

// loaded goes by way of the profile's text.
func loaded(t failer, draft importer.Draft) *profile.Profile {
	t.Helper()
	p, err := profile.LoadResolved([]byte(textOf(t, draft)))
	must(t, err)
	return p
}

// built has the size as written, for 0 nodes.
func built(t failer, draft importer.Draft, nodes int) *scenario.Scenario {
	t.Helper()
	p := loaded(t, draft)
	if nodes == 0 {
		nodes = p.Sweep.Nodes[0]
	}
	s, err := scenario.Build(p, sweep.Point{Nodes: nodes, Rate: sweep.Max})
	must(t, err)
	return s
}

func wantNotes(t *testing.T, draft importer.Draft, phrases ...string) {
	t.Helper()
	said := strings.Join(draft.Notes, "\n")
	for _, phrase := range phrases {
		if !strings.Contains(said, phrase) {
			t.Errorf("the notes lack %q:\n%s", phrase, said)
		}
	}
}
