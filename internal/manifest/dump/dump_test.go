package dump

import (
	"encoding/json"
	"flag"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	corev1 "k8s.io/api/core/v1"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/apikinds"
)

// TestMain fixes the seed of the property test. -rapid.seed=0 draws a new one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func names(t *testing.T, text string) (string, error) {
	var found []string
	err := Read(t.Context(), "dump", strings.NewReader(text), func(object apikinds.Object) {
		found = append(found, reflect.TypeOf(object).Elem().Name()+" "+object.GetName())
	})
	return strings.Join(found, ", "), err
}

const (
	node     = `{"apiVersion":"v1","kind":"Node","metadata":{"name":"a"},"fromTheFuture":[1,true]}`
	pod      = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"b"}}`
	yamlNode = "apiVersion: v1\nitems:\n- " + node + "\nkind: List\n"
	yamlPod  = "apiVersion: v1\nitems:\n  - metadata:\n      name: b\nkind: PodList\n"
)

func TestForms(t *testing.T) {
	list := `{"items":[` + node + ",\n" + pod + `],"kind":"List"}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	for name, text := range map[string]string{
		"a list":               list,
		"from PowerShell":      utf16,
		"joined objects":       "\ufeff" + node + "\r\n\ufeff" + pod,
		"an array":             "[" + node + "," + pod + "]",
		"a list of lists":      `{"kind":"List","items":[` + list + `]}`,
		"typed lists":          `{"kind":"NodeList","items":[{"metadata":{"name":"a"}}]}{"items":[{"metadata":{"name":"b"}}],"kind":"PodList"}`,
		"other kinds":          node + `{"apiVersion":"longhorn.io/v1","kind":"Node","spec":7}{"kind":"PodList","items":null}` + pod,
		"documents":            "# saved\n---\n" + yamlNode + "---\n--- # next\n" + yamlPod + "...\n",
		"YAML appended to":     strings.ReplaceAll(yamlNode+yamlPod, "\n", "\r\n"),
		"merge keys":           "kind: List\nitems:\n- &a {kind: Node, metadata: {name: a}}\n- {<<: *a, kind: Pod, metadata: {name: b}}\n",
		"YAML in a flow style": "{kind: Node, metadata: {name: a}}\n---\n" + pod,
	} {
		if got, err := names(t, text); got != "Node a, Pod b" || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "holds no Kubernetes objects",
		"NAME  STATUS\na     Ready\n":       "give kubectl get the flag -o json",
		"\x1f\x8b\x08\x00 and more of gzip": "binary data",
		`{"items":[` + node + ",\n" + `{"k`: "line 2: the JSON stops short",
		`{"items":[` + node:                 "the JSON stops short",
		node + "\nWarning: deprecated":      "line 2: found 'W'",
		"apiVersion: v1\nitems:\n- " + node: "cut short",
		yamlNode + "kind: List\n":           "line 5: not valid YAML",
		"<<: {}\nkind: Node\nkind: Pod\n":   "line 3: not valid YAML",
		"clusters: []\n":                    "has no kind",
		`{"kind":"NODE"}`:                   "not how a kind is spelt",
		`{"kind":"Node."}`:                  "not how a kind is spelt",
		`{"kind":"Node"}`:                   "no metadata.name",
		strings.Repeat(`{"items":[`, 20):    "nested more than 8 deep",
		"\n" + `{"kind":"Node","metadata":{"name":"a"},"status":{"capacity":{"cpu":"4 cores"}}}`: `line 2: Node "a" cannot be read`,
	} {
		if _, err := names(t, text); err == nil || !strings.HasPrefix(err.Error(), "dump: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestALongYAMLListIsCutBetweenItems(t *testing.T) {
	var text strings.Builder
	var want []string
	text.WriteString("apiVersion: v1\nitems:\n")
	for i := 0; text.Len() < 3*batchBytes; i++ {
		fmt.Fprintf(&text, "- metadata:\n    name: n%d\n    finalizers:\n    - %s\n", i, strings.Repeat("x", 5000))
		want = append(want, fmt.Sprint("Node n", i))
	}
	if got, err := names(t, text.String()+"kind: NodeList\n"); got != strings.Join(want, ", ") || err != nil {
		t.Errorf("got %.100q, %v", got, err)
	}
	line := fmt.Sprintf("line %d:", 4*len(want)+3)
	if _, err := names(t, text.String()+"- a: b: c\n"); err == nil || !strings.Contains(err.Error(), line) {
		t.Errorf("got %v, want %s", err, line)
	}
}

func TestSplittingKeepsEveryValue(t *testing.T) {
	awkward := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{`"`, `\`, "}", "]", "{", ",", "  ", "\n", "é", "- ", "---", "items:"}), 0, 8),
		func(parts []string) string { return "x" + strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		want := corev1.NodeList{Items: make([]corev1.Node, rapid.IntRange(1, 4).Draw(t, "nodes"))}
		want.Kind = "NodeList"
		for i := range want.Items {
			want.Items[i].Name, want.Items[i].Labels = awkward.Draw(t, "name"), rapid.MapOfN(awkward, awkward, 1, 3).Draw(t, "labels")
		}
		text, err := json.MarshalIndent(want, "", rapid.SampledFrom([]string{"", "\t", "    "}).Draw(t, "indent"))
		if rapid.Bool().Draw(t, "yaml") {
			text, err = yaml.Marshal(want)
		}
		if err != nil {
			t.Fatal(err)
		}
		var got []corev1.Node
		padded := strings.Repeat("\n", 4000) + string(text) // so that the text lies beyond the first look at it
		err = Read(t.Context(), "dump", iotest.OneByteReader(strings.NewReader(padded)), func(object apikinds.Object) { got = append(got, *object.(*corev1.Node)) })
		if err != nil || !reflect.DeepEqual(got, want.Items) {
			t.Fatalf("got %v, %v from %s", got, err, text)
		}
	})
}
