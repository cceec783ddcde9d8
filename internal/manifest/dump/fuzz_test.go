package dump

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

func TestAliasBombsAreRefused(t *testing.T) {
	deep := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		deep += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	wide := "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a, ", 20_000) + "]\n"
	for name, bomb := range map[string]string{"deep": deep, "wide": wide} {
		_, err := names(t, yamlNode+"---\nkind: Node\n"+bomb)
		var line int
		if _, unread := fmt.Sscanf(fmt.Sprint(err), "dump: line %d:", &line); unread != nil || line < 5 || !strings.Contains(err.Error(), "alias") {
			t.Errorf("%s: got %.200v", name, err)
		}
	}
}

// FuzzRead asks that no text brings the reader down, and that every refusal names the file.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{node + pod, `{"items":[` + node + `],"kind":"List"}`, yamlNode + "---\n" + yamlPod, "a: &a [b]\nitems: *a\n", "\xff\xfe{\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := names(t, text); err != nil && !strings.HasPrefix(err.Error(), "dump: ") {
			t.Fatal(err)
		}
	})
}

// FuzzSplitting has the libraries write a list with any text in it, which both readers must cut between its items.
func FuzzSplitting(f *testing.F) {
	f.Add("a\n---\n- b\nitems:\n", `"}],\`)
	f.Fuzz(func(t *testing.T, key, value string) {
		notes, err := json.Marshal(map[string]string{"x" + key: value})
		if err != nil {
			t.Fatal(err)
		}
		asJSON := `{"apiVersion":"v1","items":[{"kind":"Node","metadata":{"annotations":` + string(notes) + `,"name":"a"}},` + pod + `],"kind":"List"}`
		forms := []string{asJSON}
		if asYAML, err := yaml.JSONToYAML([]byte(asJSON)); err == nil {
			if _, err := yaml.YAMLToJSONStrict(asYAML); err == nil {
				forms = append(forms, string(asYAML))
			}
		}
		for _, text := range forms {
			if got, err := names(t, text); got != "Node a, Pod b" || err != nil {
				t.Fatalf("got %q, %v from %q", got, err, text)
			}
		}
	})
}
