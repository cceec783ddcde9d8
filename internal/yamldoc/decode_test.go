package yamldoc

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"pgregory.net/rapid"
)

type shop struct {
	Name    string              `json:"name,omitempty"`
	Count   int32               `json:"count,omitempty"`
	Seed    uint64              `json:"seed,omitempty"`
	Mode    int                 `json:"mode,omitempty"`
	Share   float64             `json:"share,omitempty"`
	Open    *bool               `json:"open,omitempty"`
	Memory  *resource.Quantity  `json:"memory,omitempty"`
	Timeout metav1.Duration     `json:"timeout,omitzero"`
	Port    *intstr.IntOrString `json:"port,omitempty"`
	Fields  *metav1.FieldsV1    `json:"fields,omitempty"`
	Address *netip.Addr         `json:"address,omitempty"`
	Sizes   OneOrMore[int]      `json:"sizes,omitempty"`
	Labels  map[string]string   `json:"labels,omitempty"`
	Shelves []shelf             `json:"shelves,omitempty"`
	Door    *door               `json:"door,omitempty"`
}

type shelf struct {
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

type door struct {
	Paint string `json:"paint"`
}

func decodeShop(text string) (s shop, err error) {
	var report Report
	if documents, _ := report.Parse("f", []byte(text)); len(documents) > 0 {
		documents[0].Decode(&s)
	}
	return s, report.Err()
}

func TestDecodes(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"labels: {a: 1.10, b: yes, c: 007, d: , e: 2024-01-02}", `{"labels":{"a":"1.10","b":"yes","c":"007","d":"","e":"2024-01-02"}}`},
		{`sizes: [5_000, 5e3, "7", 0x10, -1]`, `{"sizes":[5000,5000,7,16,-1]}`},
		{"sizes: 5", `{"sizes":[5]}`},
		{"seed: 18446744073709551615", `{"seed":18446744073709551615}`},
		{"mode: 0644", `{"mode":420}`},
		{"open: Yes", `{"open":true}`},
		{"open: off", `{"open":false}`},
		{"{share: .5, memory: 0.5Gi, timeout: 90s}", `{"share":0.5,"memory":"512Mi","timeout":"1m30s"}`},
		{"{port: 80, address: 127.0.0.1}", `{"port":80,"address":"127.0.0.1"}`},
		{`port: "80"`, `{"port":"80"}`},
		{"fields: {a: [1, x, null], b: {}}", `{"fields":{"a":[1,"x",null],"b":{}}}`},
		{"{count: null, door: ~, labels: }", `{}`},
		{"{\n\t\"name\": \"a\\/b\",\n\t\"count\": 1\n}", `{"name":"a/b","count":1}`},
		{`{"name": "\ud83d\ude00 \u00e9 \\/"}`, `{"name":"😀 é \\/"}`},
		{"---\n---\nname: a\n...\n", `{"name":"a"}`},
		{
			"shelves: [&a {width: 1, height: 2}, &b {width: 3}, {height: 4, <<: *a}, {<<: [*b, *a]}, *b]",
			`{"shelves":[{"width":1,"height":2},{"width":3},{"width":1,"height":4},{"width":3,"height":2},{"width":3}]}`,
		},
	} {
		s, err := decodeShop(c.text)
		if got, _ := json.Marshal(s); err != nil || string(got) != c.want {
			t.Errorf("%s\ngot  %s, %v\nwant %s", c.text, got, err, c.want)
		}
	}
}

// wantOneProblem checks that text has one problem, which starts with want up to any "…" and holds the rest.
func wantOneProblem(t *testing.T, text, want string) {
	t.Helper()
	start, rest, _ := strings.Cut(want, "…")
	_, err := decodeShop(text)
	if got := fmt.Sprint(err); !strings.HasPrefix(got, start) || !strings.Contains(got, rest) || strings.Contains(got, "\n") {
		t.Errorf("%.200s\ngot  %s\nwant %s", text, got, want)
	}
}

func TestProblems(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"name: a\nlables: {}", `f:2:1: unknown key "lables": did you mean "labels"?`},
		{"time_out: 1s", `f:1:1: unknown key "time_out": did you mean "timeout"?`},
		{"door: {handle: 1}", `f:1:8: door: unknown key "handle": use one of paint`},
		{"paint: red", `f:1:1: unknown key "paint": move it under door`},
		{"door: {width: 1}", `f:1:8: door: unknown key "width": move it under shelves`},
		{"door: {seed: 1}", `f:1:8: door: unknown key "seed": move it to the top level`},
		{"na\u200bme: a", "f:1:1: …invisible character"},
		{"name: a\nname: b", `f:2:1: key "name" is already set on line 1`},
		{"name: {{ .Values.name }}", "f:1:1: name: found keys and values, but expected text"},
		{"labels: {{ .Values.labels }}", "f:1:10: …render the file first"},
		{"name: !Ref a", "f:1:7: name: !Ref is a YAML tag"},
		{"door: {<<: 1}", "f:1:12: door: << merges mappings"},
		{"door: red", `f:1:7: door: found "red", but expected keys and values, such as {paint: ...}`},
		{"shelves: {width: 1}", "f:1:1: shelves: found keys and values, but expected a list"},
		{"shelves: [{}, {width: wide}]", `f:1:23: shelves[1].width: found "wide", but expected a whole number`},
		{"shelves:\n-\n", "f:2:2: shelves[0]: has no value"},
		{"labels: {a.b/c: null}", "f:1:17: labels[a.b/c]: null means no value"},
		{"count:", "f:1:7: count: has no value"},
		{"sizes:", "f:1:7: sizes: has no value"},
		{"timeout:", "f:1:9: timeout: has no value"},
		{"count: 5.000", "f:1:8: …a whole number"},
		{"count: 5,000", "f:1:8: …a whole number"},
		{"sizes: [5,000]", "f:1:11: …thousands separators"},
		{"count: 010", "f:1:8: …octal or decimal"},
		{"count: 2147483648", "f:1:8: …fits in 32 bits"},
		{"count: 1e999999999", "f:1:8: …a whole number"},
		{"seed: -1", "f:1:7: …not negative"},
		{"share: NaN", "f:1:8: …a number"},
		{"open: maybe", "f:1:7: …true or false"},
		{"memory: 32GB", "f:1:9: …an amount"},
		{"memory: Gi", "f:1:9: …an amount"},
		{"memory: 1e999999999", "f:1:9: …an amount"},
		{"timeout: 30", "f:1:10: …its unit"},
		{"address: nowhere", "f:1:10: address: …nowhere"},
	} {
		wantOneProblem(t, c.text, c.want)
	}
}

func TestProblemsComeInFileOrderAndAreCapped(t *testing.T) {
	_, err := decodeShop("sizes: [" + strings.Repeat("x, ", maxProblemsShown+7) + "]")
	lines := strings.Split(err.Error(), "\n")
	if len(lines) != maxProblemsShown+1 || lines[maxProblemsShown] != "and 7 more" {
		t.Errorf("got %d lines, ending in %q", len(lines), lines[len(lines)-1])
	}

	var report Report
	documents, _ := report.Parse("f", []byte("count: x\nlabels: {a.b: c}\nshelves: [{}]"))
	root := documents[0]
	root.At("shelves[0].width").Problemf("absent")
	root.At("labels[a.b]").Problemf("present")
	root.Decode(new(shop))
	root.Key("count").Problemf("follows from the first")
	report.Flag("--count").Problemf("no line")
	want := `--count: no line
f:1:8: count: found "x", but expected a whole number, such as 5000
f:2:15: labels[a.b]: present
f:3:11: shelves[0].width: absent`
	if got := report.Err().Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestAnyTextSurvivesMarshal(t *testing.T) {
	tricky := rapid.SampledFrom([]string{"", "null", "~", "yes", "1.10", "0x1", "1e3", "<<", "a: b", "a #b", "a ", "a:", "- a", "a\n", "\u0085", "\ufeff", "\u2028", "2024-01-02"})
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`\w[ -~]{0,150}`), tricky)
	rapid.Check(t, func(t *rapid.T) {
		want := shop{Name: text.Draw(t, "name"), Seed: rapid.Uint64().Draw(t, "seed"), Labels: rapid.MapOfN(text, text, 1, 5).Draw(t, "labels")}
		written, err := Marshal(want)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := decodeShop(string(written)); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngot %#v, %v", written, got, err)
		}
	})
}
