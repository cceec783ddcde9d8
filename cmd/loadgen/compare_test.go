package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/answers/compare"
	"github.com/podstorm/podstorm/internal/cli"
)

func TestCompareRunsAPairAndAsksForMore(t *testing.T) {
	out := filepath.Join(t.TempDir(), "result")
	in := start(t, ".", "compare", "ci", "--nodes", "400", "--pods", "50", "--repeats", "1", "--base-config", "testdata/slower.yaml",
		"--new-config", "default", "--figure", "nodesExaminedPerPod", "--out", out, "-o", "json")
	in.finish(cli.Invalid, "inconclusive", "Report: ")
	var r compare.Result
	if err := json.Unmarshal(in.stdout.Bytes(), &r); err != nil {
		t.Fatal(err)
	}
	// The base seeks all 400 nodes, and the default 47%.
	if c := r.Checks[0]; len(c.BaseValues) != 1 || c.BaseValues[0] != 400 || c.NewValues[0] != 188 || c.Needed < 6 {
		t.Errorf("%+v", c)
	}
	if page, err := os.ReadFile(filepath.Join(out, "report.html")); !strings.Contains(string(page), "1 pair cannot decide") {
		t.Errorf("the page lacks the answer: %v", err)
	}
	if _, err := os.Stat(filepath.Join(out, "plots", "comparison.png")); err != nil {
		t.Error(err)
	}
}

func TestCompareEndsACellThatOutlastsTheBudget(t *testing.T) {
	start(t, t.TempDir(), "compare", "ci", "--new-config", "default", "--nodes", "100", "--rate", "1", "--budget", "1500ms").finish(cli.Invalid, "raise --budget")
}

func TestCompareRefusesBadInput(t *testing.T) {
	for flags, want := range map[string]string{
		"":                                   "nothing to compare",
		"--new-config absent.yaml":           "--new-config",
		"--base-binary true":                 "--base-binary",
		"--new-config default --tolerance 5": "--tolerance",
		"--new-config default --budget 0s":   "--budget",
	} {
		start(t, t.TempDir(), append([]string{"compare", "ci"}, strings.Fields(flags)...)...).finish(cli.BadInput, want)
	}
}
