package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/result/resulttest"
)

func TestGateAndExportCommands(t *testing.T) {
	run := resulttest.Sweep{Repeats: 2}.Run()
	bare := resulttest.Folder(t, run, nil).Dir
	run.Thresholds = []string{"podsPerSecond >= 1"}
	gated, damaged := resulttest.Folder(t, run, nil).Dir, resulttest.Folder(t, run, nil).Dir
	cell := filepath.Join(damaged, "cells", run.Planned[0].ID(), "cell.json")
	check(t, os.Truncate(cell, 100))
	run.Thresholds = []string{"warp<9"}
	newer := resulttest.Folder(t, run, nil).Dir
	file := filepath.Join(t.TempDir(), "cells.csv")
	for _, test := range []struct {
		args           []string
		code           cli.Code
		stdout, stderr string
	}{
		{[]string{"gate", gated}, cli.OK, "Gate: Passed", ""},
		{[]string{"gate", gated, "--require", "podsPerSecond>1e9"}, cli.No, "Of 2 checks, 1 missed, 1 met", "missed"},
		{[]string{"gate", gated, "--require", "p99<1s", "-o", "json"}, cli.Invalid, `"verdict": "inconclusive"`, "inconclusive"},
		{[]string{"gate", damaged}, cli.Invalid, cell, "inconclusive"},
		{[]string{"gate", bare}, cli.BadInput, "", "no thresholds"},
		{[]string{"gate", bare, "--require", "p99<50"}, cli.BadInput, "", `--require "p99<50": 50 lacks a unit`},
		{[]string{"gate", newer}, cli.BadInput, "", "run.json"},
		{[]string{"show", gated}, cli.OK, "Gate: Passed", ""},
		{[]string{"show", newer}, cli.OK, `"warp<9"`, ""},
		{[]string{"export", gated, "--format", "markdown"}, cli.OK, "**Gate:** Passed", ""},
		{[]string{"export", gated, "--format", "junit", "--require", "podsPerSecond>1e9"}, cli.OK, `tests="4" failures="1" errors="0"`, ""},
		{[]string{"export", damaged, "--format", "bench"}, cli.BadInput, "BenchmarkSchedule/", "which is damaged"},
		{[]string{"export", gated, "--format", "csv", "--file", file}, cli.OK, "", ""},
		{[]string{"export", gated, "--format", "xlsx", "--file", file}, cli.BadInput, "", "use one of csv"},
	} {
		matches := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if code, stdout, stderr := execute(t, test.args...); code != test.code || !matches(stdout, test.stdout) || !matches(stderr, test.stderr) {
			t.Errorf("%v: exit %d\nstdout: %s\nstderr: %s", test.args, code, stdout, stderr)
		}
	}
	if text, err := os.ReadFile(file); strings.Count(string(text), "\n") != 3 {
		t.Errorf("the file holds %q, %v", text, err)
	}
}

func TestEveryFigureIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/answers.md")
	check(t, err)
	for _, m := range metric.All() {
		if !strings.Contains(string(page), "`"+m.Name+"`") {
			t.Errorf("docs/answers.md lacks %s", m.Name)
		}
	}
}
