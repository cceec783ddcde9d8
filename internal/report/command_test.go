package report

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/result/resulttest"
)

func execute(t *testing.T, args ...string) (code cli.Code, stdout, stderr string) {
	var out, errs strings.Builder
	root := Command()
	root.SetOut(&out)
	root.SetErr(&errs)
	return cli.Execute(t.Context(), root, args), out.String(), errs.String()
}

func TestCommands(t *testing.T) {
	good := resulttest.Folder(t, resulttest.Sweep{}.Run(), nil).Dir
	damaged := resulttest.Folder(t, resulttest.Sweep{Repeats: 2}.Run(), nil).Dir
	cell := filepath.Join(damaged, "cells", "schedworker-n5000-p0-w1-rmax-1", "cell.json")
	check(t, os.Truncate(cell, 100))
	for _, test := range []struct {
		args           []string
		code           cli.Code
		stdout, stderr string
	}{
		{[]string{"show", good}, cli.OK, "throughput only", ""},
		{[]string{"render", good}, cli.OK, filepath.Join(good, "report.html"), ""},
		{[]string{"show", damaged}, cli.BadInput, " 1/2 ", cell},
		{[]string{"show", damaged, "-o", "json"}, cli.BadInput, cell, cell},
		{[]string{"render", damaged}, cli.BadInput, "report.html", cell},
		{[]string{"show", t.TempDir()}, cli.BadInput, "", "run.json is missing"},
		{[]string{"show", good, "-o", "yaml"}, cli.BadInput, "", "give table or json"},
		{[]string{"render"}, cli.BadInput, "", "takes one result folder"},
	} {
		matches := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if code, stdout, stderr := execute(t, test.args...); code != test.code || !matches(stdout, test.stdout) || !matches(stderr, test.stderr) {
			t.Errorf("%v: exit %d\nstdout: %s\nstderr: %s", test.args, code, stdout, stderr)
		}
	}
}

func TestJSONHasTheKeysThatScriptsRelyOn(t *testing.T) {
	_, stdout, _ := execute(t, "show", resulttest.Folder(t, resulttest.Sweep{}.Run(), nil).Dir, "-o", "json")
	type object = map[string]json.RawMessage
	require := func(text []byte, keys string) (o object) {
		check(t, json.Unmarshal(text, &o))
		for key := range strings.FieldsSeq(keys) {
			if o[key] == nil || string(o[key]) == "null" {
				t.Errorf("%q is missing", key)
			}
		}
		return o
	}
	var cells []json.RawMessage
	check(t, json.Unmarshal(require([]byte(stdout), "formatVersion cells missing problems profile seed machine planned")["cells"], &cells))
	cell := require(cells[0], "scheduler nodes percentageOfNodesToScore workers rate repeat valid saturated violations conflicts podsPerSecond")
	require(cell["pods"], "offered bound unschedulable lost")
	require(cell["latencyMs"], "p50 p99 p999 max")
}
