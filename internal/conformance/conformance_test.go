package conformance

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/testpeer"
)

func TestFakeapiAnswersAsKubeAPIServerDoes(t *testing.T) {
	kubectl := testpeer.Find(t, "kubectl")
	reference, fake := startReal(t), startFake(t, fakeName)
	reference.kubectl, fake.kubectl = kubectl, kubectl
	script := readScript(t)
	// Topics share nodes and classes, so they take turns.
	for _, topic := range slices.Sorted(maps.Keys(script)) {
		t.Run(topic, func(t *testing.T) {
			for _, err := range disagreements(t.Context(), reference, fake, topic, script[topic]) {
				t.Error(err)
			}
		})
	}
}

func TestTheDocsListExactlyTheMarkedDifferences(t *testing.T) {
	marked := map[string]string{}
	for _, steps := range readScript(t) {
		for _, s := range steps {
			for _, m := range s.marks {
				marked[m.name] = s.place
			}
		}
	}
	const page = "../../docs/conformance.md"
	text, err := os.ReadFile(page)
	check(t, err)
	_, section, _ := strings.Cut(string(text), "\n## Deliberate differences\n")
	section, _, _ = strings.Cut(section, "\n## ")
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)` \\|(.*)\\|$").FindAllStringSubmatch(section, -1) {
		name, cells := row[1], strings.Split(row[2], "|")
		if marked[name] == "" {
			t.Errorf("%s lists %s twice, or no step is marked so", page, name)
		}
		if len(cells) != 3 || slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) == "" }) {
			t.Errorf("%s must say of %s what each server does, and why", page, name)
		}
		delete(marked, name)
	}
	for name, place := range marked {
		t.Errorf("%s: add %s to the deliberate differences in %s", place, name, page)
	}
}

// readScript returns the steps of each topic, behind those of the prelude.
func readScript(t *testing.T) map[string][]*step {
	files, err := filepath.Glob("testdata/*.steps")
	check(t, err)
	prelude, script := readSteps(t, "testdata/prelude"), map[string][]*step{}
	for _, file := range files {
		script[strings.TrimSuffix(filepath.Base(file), ".steps")] = slices.Concat(prelude, readSteps(t, file))
	}
	return script
}

func readSteps(t *testing.T, file string) []*step {
	text, err := os.ReadFile(file)
	check(t, err)
	steps, err := parse(file, string(text))
	check(t, err)
	return steps
}
