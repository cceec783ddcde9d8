package compat

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/report"
	"github.com/podstorm/podstorm/internal/result"
)

func TestResultsKeepEveryFigure(t *testing.T) {
	eachFormat(t, func(t *testing.T, dir string) {
		dir = filepath.Join(dir, "result")
		text := execute(t, report.Command(), []string{"show", dir, "-o", "json"}, cli.OK)
		wantKept(t, "run.json", read(t, dir, "run.json"), text)

		var shown struct{ Cells []json.RawMessage }
		must(t, json.Unmarshal(text, &shown))
		folder, err := result.Open(dir)
		must(t, err)
		stored, err := os.ReadDir(filepath.Join(dir, "cells"))
		if len(shown.Cells) != len(stored) || err != nil {
			t.Fatalf("%d of %d cells are shown: %v", len(shown.Cells), len(stored), err)
		}
		for i, cell := range folder.Cells {
			wantKept(t, cell.ID(), read(t, dir, "cells", cell.ID(), "cell.json"), shown.Cells[i])
			histograms, err := folder.Histograms(cell)
			must(t, err)
			latencies := histograms[result.EndToEnd]
			if count, longest := int(latencies.TotalCount()), float64(latencies.Max())/1e6; count != cell.Pods.Bound || math.Abs(longest/cell.LatencyMs.Max-1) > 0.001 {
				t.Errorf("%s: the histogram has %d pods up to %v ms, and the cell %d up to %v", cell.ID(), count, longest, cell.Pods.Bound, cell.LatencyMs.Max)
			}
		}
	})
}

func TestEveryReportReadsFormat1(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("testdata/format-1/result")))
	// The two repeats at the default percentage have a p99 of 98.0 and 44.0 ms, and of 88.0 ms together.
	tried := map[string]bool{"completion": true, "help": true}
	for _, c := range []struct {
		args string
		code cli.Code
		want string
	}{
		{"show", cli.OK, "88.0 ms"},
		{"render", cli.OK, "report.html"},
		{"gate", cli.OK, "88.0 ms"},
		{"gate --require p99<80ms", cli.No, "88.0 ms"},
		{"recommend", cli.Invalid, "88.0 ms"},
		{"compare DIR", cli.Invalid, "65.7 ms"},
		{"export --format csv", cli.OK, "98.041855"},
		{"export --format markdown", cli.OK, "88.0 ms"},
		{"export --format junit", cli.OK, "p99&lt;2s"},
		{"export --format bench", cli.OK, "186.59"},
		{"export --format perfdash", cli.OK, "Perc99"},
	} {
		args := strings.Fields(c.args)
		if tried[args[0]] = true; args[len(args)-1] == "DIR" {
			args[len(args)-1] = dir
		}
		if out := string(execute(t, report.Command(), append(args, dir), c.code)); !strings.Contains(out, c.want) {
			t.Errorf("report %s lacks %q:\n%s", c.args, c.want, out)
		}
	}
	if page := string(read(t, dir, "report.html")); !strings.Contains(page, "88.0") {
		t.Error("the page lacks the p99")
	}
	for _, cmd := range report.Command().Commands() {
		if !tried[cmd.Name()] {
			t.Errorf("add report %s to this test", cmd.Name())
		}
	}
}
