package result_test

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
)

func cellPath(f *result.Folder, planned int, name string) string {
	return filepath.Join(f.Dir, "cells", f.Run.Planned[planned].ID(), name)
}

func rewrite(t *testing.T, path string, edit func([]byte) []byte) {
	t.Helper()
	text, err := os.ReadFile(path)
	check(t, err)
	check(t, os.WriteFile(path, edit(text), 0o644))
}

func replace(old, with string) func([]byte) []byte {
	return func(text []byte) []byte { return bytes.Replace(text, []byte(old), []byte(with), 1) }
}

func cut(text []byte) []byte { return text[:len(text)-40] }

func TestOpenReturnsWhatWasWrittenInPlannedOrder(t *testing.T) {
	run := resulttest.Sweep{Nodes: []int{5000, 500, 1000}}.Run()
	run.FormatVersion, run.Seed = result.FormatVersion, 1<<64-1
	f := resulttest.Folder(t, run, func(s *resulttest.Sample) { *s = resulttest.Storm(s.Point, 100, 5) })
	if !reflect.DeepEqual(f.Run, run) || len(f.Cells) != 3 || len(f.Problems)+len(f.Missing) > 0 {
		t.Fatalf("opened %+v", f)
	}
	for i, cell := range f.Cells {
		want := resulttest.Storm(run.Planned[i], 100, 5)
		if !reflect.DeepEqual(cell, want.Cell) || cell.LatencyMs.P99 != result.Never {
			t.Errorf("got %+v\nwant %+v", cell, want.Cell)
		}
		histograms, err := f.Histograms(cell)
		check(t, err)
		for series, h := range want.Histograms {
			if !h.Equals(histograms[series]) {
				t.Errorf("%s: the %s histogram changed", cell.ID(), series)
			}
		}
	}
}

func TestFilesSavedByAnEditorReadTheSame(t *testing.T) {
	for name, save := range map[string]func([]byte) []byte{
		"BOM":             func(text []byte) []byte { return append([]byte("\ufeff"), text...) },
		"CRLF":            func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")) },
		"trailing blanks": func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\n"), []byte(" \t\n")) },
		"UTF-16": func(text []byte) []byte {
			wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
			check(t, err)
			return wide
		},
	} {
		want := resulttest.Folder(t, resulttest.Sweep{}.Run(), nil)
		for _, path := range []string{filepath.Join(want.Dir, "run.json"), cellPath(want, 0, "cell.json"), cellPath(want, 0, "latency.hlog")} {
			rewrite(t, path, save)
		}
		if got := resulttest.Open(t, want.Dir); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestDamagedCellIsNamedAndTheOthersOpen(t *testing.T) {
	for _, test := range []struct {
		file, want string
		damage     func([]byte) []byte
	}{
		{"cell.json", "the file is cut short", cut},
		{"cell.json", "the file is empty", func([]byte) []byte { return nil }},
		{"cell.json", "line 3: not JSON", replace(`"nodes"`, `nodes`)},
		{"cell.json", `line 3: "nodes" must be a whole number, found string`, replace(`5000`, `"5000"`)},
		{"cell.json", `line 6: "rate" must be text in quotes, found number`, replace(`"max"`, `100`)},
		{"cell.json", `"podsPerSecond" is missing`, replace(`podsPerSecond`, `podsPerMinute`)},
		{"cell.json", `"pods.bound" is missing`, replace(`"bound"`, `"placed"`)},
		{"cell.json", `"latencyMs.p99" is missing`, replace(`"p99"`, `"p98"`)},
		{"cell.json", "describes another cell", replace(`"repeat": 0`, `"repeat": 1`)},
		{"cell.json", "gives 0 reasons", replace(`"valid": true`, `"valid": false`)},
		{"cell.json", `"violations" is 2`, replace(`"violations": 0`, `"violations": 2`)},
		{"cell.json", "not the sum", replace(`"lost": 0`, `"lost": 1`)},
		{"cell.json", `"latencyMs" covers 0 bound pods`, replace(`"latencyMs"`, `"latency"`)},
		{"cell.json", `"podsPerSecond" is 1`, replace(`"podsPerSecond": `, `"podsPerSecond": 1`)},
		{"latency.hlog", "histogram 3 is cut short", cut},
		{"latency.hlog", `"queue" histogram has 0 samples`, func(text []byte) []byte { return bytes.Split(text, []byte("Tag=queue"))[0] }},
		{"latency.hlog", "two histograms are tagged", func(text []byte) []byte { return bytes.Repeat(text, 2) }},
	} {
		f := resulttest.Folder(t, resulttest.Sweep{Repeats: 2}.Run(), nil)
		path := cellPath(f, 0, test.file)
		rewrite(t, path, test.damage)
		f = resulttest.Open(t, f.Dir)
		if len(f.Cells) != 1 || f.Cells[0].Repeat != 1 || len(f.Missing) != 0 || len(f.Problems) != 1 {
			t.Fatalf("%s: %d cells, missing %v, problems %v", test.want, len(f.Cells), f.Missing, f.Problems)
		}
		if got := f.Problems[0].Error(); !strings.HasPrefix(got, path) || !strings.Contains(got, test.want) {
			t.Errorf("got %q, want the path and %q", got, test.want)
		}
	}
}

func TestEditedPercentileIsRefused(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), nil)
	rewrite(t, cellPath(f, 0, "cell.json"), replace(`"p99": `, `"p99": 1`))
	f = resulttest.Open(t, f.Dir)
	if len(f.Cells) != 0 || len(f.Problems) != 1 || !regexp.MustCompile(`"p99" of .* where cell.json says 1`).MatchString(f.Problems[0].Error()) {
		t.Errorf("%d cells, problems %v", len(f.Cells), f.Problems)
	}
}

func TestAlteredHistogramIsRefusedOrReadsTheSame(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), func(s *resulttest.Sample) { *s = resulttest.Storm(s.Point, 3, 0) })
	want, err := f.Histograms(f.Cells[0])
	check(t, err)
	path := cellPath(f, 0, "latency.hlog")
	intact, err := os.ReadFile(path)
	check(t, err)
	for i := bytes.Index(intact, []byte("Tag=end-to-end")); intact[i] != '\n'; i++ {
		for _, altered := range [][]byte{intact[:i], slices.Concat(intact[:i], []byte("/"), intact[i+1:])} {
			check(t, os.WriteFile(path, altered, 0o644))
			if got, err := f.Histograms(f.Cells[0]); err == nil && !want[result.EndToEnd].Equals(got[result.EndToEnd]) {
				t.Errorf("a change at byte %d went unnoticed", i)
			}
		}
	}
}

func TestUnfinishedAndStrayCellsAreNotCounted(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{Repeats: 3}.Run(), nil)
	check(t, os.Rename(cellPath(f, 1, ""), filepath.Join(f.Dir, "cells", ".unfinished.tmp")))
	check(t, os.Rename(cellPath(f, 2, ""), filepath.Join(f.Dir, "cells", "copy")))
	f = resulttest.Open(t, f.Dir)
	if len(f.Cells) != 1 || !reflect.DeepEqual(f.Missing, f.Run.Planned[1:]) || len(f.Problems) != 1 || !strings.Contains(f.Problems[0].Error(), "copy") {
		t.Errorf("%d cells, missing %v, problems %v", len(f.Cells), f.Missing, f.Problems)
	}
}

func TestUnusableRunIsNamed(t *testing.T) {
	for want, damage := range map[string]func([]byte) []byte{
		"cut short":              cut,
		"not a Podstorm result":  func([]byte) []byte { return []byte(`{"name": "other"}`) },
		"expected a JSON object": func([]byte) []byte { return []byte(`[]`) },
		"upgrade Podstorm":       func([]byte) []byte { return []byte(`{"formatVersion": 2, "planned": "changed"}`) },
		`"planned" is missing`:   replace(`"planned"`, `"plan"`),
		"has a negative value":   replace(`5000`, `-5000`),
		`line 6: "2026-03-04 `:   replace(`2026-03-04T`, `2026-03-04 `),
		"is not a rate":          replace(`"max"`, `"fast"`),
		"cannot name a folder":   replace(`"schedworker"`, `"../schedworker"`),
	} {
		dir := resulttest.Folder(t, resulttest.Sweep{}.Run(), nil).Dir
		path := filepath.Join(dir, "run.json")
		rewrite(t, path, damage)
		if _, err := result.Open(dir); err == nil || !strings.HasPrefix(err.Error(), path) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want the path and %q", err, want)
		}
	}
}

func TestWrongPathGetsAHint(t *testing.T) {
	dir := resulttest.Folder(t, resulttest.Sweep{}.Run(), nil).Dir
	for path, want := range map[string]string{
		filepath.Join(dir, "absent"):   "no such folder",
		filepath.Join(dir, "run.json"): "is a file",
		filepath.Join(dir, "cells"):    "run.json is missing",
		filepath.Dir(dir):              `such as "` + dir,
	} {
		if _, err := result.Open(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}
