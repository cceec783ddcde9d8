package yamldoc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSyntaxErrorsNameTheLineAndTheCause(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"door:\n\tpaint: red\n", "f:2:1: …a tab"},
		{"name: a\ndoor:\u00a0x\n  paint: red\n", "f:2:6: …no-break space"},
		{"```yaml\nname: a\n```\n", "f:1:1: …Markdown fence"},
		{"name: a\ncount: \x1b1\n", "f:2:8: …invisible character"},
		{"{\n\t// why\n\t\"name\": \"a\"\n}", "f:2:2: …remove this comment"},
		{"name: a\n{{- if .Values.x }}\ncount: 1\n", "f:2:1: …render the file first"},
		{"// exported\n{\n  \"name\": \"a\"\n}", "f:1:1: …remove this comment"},
		{"name: a\ndoor: *front\n", "f:2:7: …define &front"},
		{"name: a\nshelves:\n  - width: 1\n    height: 2\n  - width: 1\n   height: 2\ncount: 1\n", "f:6:1: …indent this line"},
		{"---\n---\ndoor:\n  paint: red\n  a: b\n name: a", "f:6:1: …indent this line"},
		{"name: |\n  // fine\n  \tfine\n\n\ncount: a: b\n", "f:6:1: …quote any value"},
		{"door:\n  paint: red\n\tcount: 1\n", "f:3:1: …a tab"},
		{"count: 1\nname: a: b\n", "f:2:1: …quote any value"},
	} {
		wantOneProblem(t, c.text, c.want)
	}
}

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 60; i++ {
		text += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	return text
}

func TestSizeLimits(t *testing.T) {
	wantOneProblem(t, aliasBomb(), "f:17:…too large")
	wantOneProblem(t, "name: &a "+strings.Repeat("x", maxAliasedBytes/8)+"\nsizes: ["+strings.Repeat("*a, ", 9)+"]", "f:2:…too large")
	wantOneProblem(t, "sizes: "+strings.Repeat("[[[]]]", maxSeparators/3+1), "f: too large")
	wantOneProblem(t, "sizes: ["+strings.Repeat("1,", maxSeparators+1)+"]", "f: too large")
	wantOneProblem(t, "door: &a {<<: *a}", "f:1:…its own alias")
	wantOneProblem(t, strings.Repeat("[", 200)+strings.Repeat("]", 200), "f:1:…nested more than 100 deep")
}

func TestCheckAliases(t *testing.T) {
	for text, wantLine := range map[string]int{
		aliasBomb(): 17,
		"a: 1\n---\nb: &long " + strings.Repeat("x", 1<<20) + "\nc: [" + strings.Repeat("*long, ", 9) + "]": 4,
		"a: &a [*a]":                       1,
		"a: &a {b: 1}\nc: *a":              0,
		"run: a && b *c &c\ncron: '* * *'": 0,
		"a: &a [*a":                        0,
	} {
		line := 0
		if err, refused := errors.AsType[*AliasError](CheckAliases([]byte(text))); refused {
			line = err.Line
		}
		if line != wantLine {
			t.Errorf("%.60q is refused at line %d, want %d", text, line, wantLine)
		}
	}
}

func TestFitsAgreesWithReadingAgain(t *testing.T) {
	nested := func(depth int) json.RawMessage {
		return json.RawMessage(strings.Repeat("[", depth) + "1" + strings.Repeat("]", depth))
	}
	for depth, want := range map[int]bool{1: true, maxDepth - 1: true, maxDepth: true, maxDepth + 1: false} {
		if got, err := Fits(nested(depth)); got != want || err != nil {
			t.Errorf("at a depth of %d: %t, %v", depth, got, err)
		}
	}
}

func TestListsOfNumbersTakeOneLine(t *testing.T) {
	const want = "sizes: [0, 0, 7]\nshelves:\n  - width: 1\n"
	if got, err := Marshal(shop{Sizes: []int{0, 0, 7}, Shelves: []shelf{{Width: 1}}}); string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestValuesThatKubectlTakesForBooleansAreQuoted(t *testing.T) {
	const want = "labels:\n  a: \"n\"\n  b: \"Yes\"\n  c: none\n"
	if got, err := Marshal(shop{Labels: map[string]string{"a": "n", "b": "Yes", "c": "none"}}); string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}

// FuzzJSONAsYAML holds that JSON values in a row become as many documents, wherever the parser takes them at all.
func FuzzJSONAsYAML(f *testing.F) {
	f.Add(`{"a": "\/\ud83d\ude00"}`, "\n\t", uint8(2))
	f.Add("[1,\n\t2]", "", uint8(3))
	f.Fuzz(func(t *testing.T, value, gap string, copies uint8) {
		if strings.Trim(gap, " \t\n") != "" || !json.Valid([]byte(value)) || !strings.ContainsAny(strings.TrimSpace(value)[:1], "[{") {
			return
		}
		one, ok := new(Report).Parse("f", []byte(value))
		if !ok {
			return
		}
		all, _ := new(Report).Parse("f", []byte(strings.Repeat(value+gap, int(copies%4))))
		if len(all) != int(copies%4) {
			t.Fatalf("got %d documents", len(all))
		}
		for _, document := range all {
			if got, want := document.appendJSON(nil), one[0].appendJSON(nil); string(got) != string(want) {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	})
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{
		"", "- a", "? [a]\n: b", "door: &a {<<: [*a]}", "a:\n  - b\n c", "fields: {a: !!binary x}", "port: {}", "sizes: [~, [1]]",
		"memory: 1e-99", "mode: -0", "mode: 0_", "%YAML 1.1\n---\nname: a", "\t", aliasBomb(),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := decodeShop(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f:") {
				t.Errorf("a problem has no position: %v", err)
			}
			return
		}
		written, err := Marshal(s)
		if err == nil {
			_, err = decodeShop(string(written))
		}
		if err != nil {
			t.Errorf("what was read cannot be read again: %v\n%s", err, written)
		}
	})
}

// FuzzMayUseAlias holds that the shortcut never spares a text with an alias the check for bombs.
func FuzzMayUseAlias(f *testing.F) {
	f.Add("a: &x 1\nb: *x")
	f.Add("[&a-1 {k: v},{<<: *a-1}]")
	f.Fuzz(func(t *testing.T, text string) {
		var report Report
		if !utf8.ValidString(text) {
			return // Callers decode first.
		}
		report.Parse("f", []byte(text))
		if report.size.aliasedValues > 0 && !mayUseAlias([]byte(text)) {
			t.Errorf("missed the alias in %q", text)
		}
	})
}
