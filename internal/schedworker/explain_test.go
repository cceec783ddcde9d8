package schedworker

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/explain"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

func runExplain(t *testing.T, stdin, args string) (code cli.Code, stdout, stderr string) {
	t.Helper()
	var out, errOut strings.Builder
	cmd := Command()
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetErr(&errOut)
	code = cli.Execute(t.Context(), cmd, strings.Fields("explain "+args))
	return code, out.String(), errOut.String()
}

func verdictsOf(t *testing.T, stdin, args string) (verdicts []explain.Verdict) {
	t.Helper()
	_, stdout, stderr := runExplain(t, stdin, args+" -o json")
	if err := json.Unmarshal([]byte(stdout), &verdicts); err != nil {
		t.Fatalf("%v; stderr: %s", err, stderr)
	}
	return verdicts
}

func TestExplainOutput(t *testing.T) {
	t.Chdir("testdata")
	for name, args := range map[string]string{
		"web":          "-f web.yaml",
		"web-replicas": "-f web.yaml --replicas 7 -o json",
		"misfits":      "-f misfits.yaml",
		"together":     "-f together.yaml --replicas",
	} {
		t.Run(name, func(t *testing.T) {
			code, stdout, stderr := runExplain(t, "", "--cluster cluster.yaml "+args)
			got := fmt.Sprintf("%s--- stderr\n%s--- exit %d\n", stdout, stderr, code)
			if *update {
				save(t, name+".golden", got)
			}
			if want, err := os.ReadFile(name + ".golden"); err != nil || got != string(want) {
				t.Errorf("got\n%s\nwant\n%s\n%v", got, want, err)
			}
		})
	}
}

const (
	podHeader = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\n"
	plainSpec = "spec:\n  containers: [{name: c, image: a}]\n"
)

func TestExplainExitCodesAndMessages(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config.yaml")
	save(t, config, header+"profiles: [{schedulerName: packer}]\n")
	t.Chdir("testdata")
	const (
		piped     = "--cluster cluster.yaml -f -"
		pipedDump = "--cluster - -f misfits.yaml"
		bareNode  = `{"kind":"Node","metadata":{"name":"n"},"status":{"capacity":{"cpu":"4","memory":"8Gi","pods":"9"}}}`
	)
	for _, c := range []struct {
		stdin, args string
		code        cli.Code
		want        string
	}{
		{"", "--cluster cluster.yaml -f web.yaml --replicas 6", cli.OK, "at least 6 fit, 6 wanted"},
		{"", "--replicas=7 --cluster cluster.yaml -f web.yaml", cli.No, "6 fit, 7 wanted"},
		{"", "--cluster cluster.yaml -f web.yaml --replicas", cli.OK, "6 fit, 6 wanted"},
		{"", "--cluster cluster.yaml -f web.yaml -n shop", cli.OK, "Deployment shop/web"},
		{podHeader + plainSpec + "  nodeName: user-0\n", piped + " --replicas", cli.OK, "29 fit"},
		{podHeader + plainSpec + "  schedulerName: packer\n", piped, cli.OK, "give its configuration with --config"},
		{bareNode, "--cluster - -f web.yaml", cli.OK, "no pods were read"},
		{bareNode + `{"kind":"Pod","metadata":{"name":"p"}}`, "--cluster - -f web.yaml", cli.OK, "did kubectl get have -A?"},
		{bareNode, "--cluster - -f together.yaml", cli.No, "no StorageClasses were read"},
		{bareNode, "--cluster cluster.yaml --cluster - -f web.yaml", cli.OK, "4 of 6 nodes"},
		{bareNode + `{"kind":"Pod","metadata":{"name":"p"},"spec":{"priorityClassName":"urgent","priority":5}}`, pipedDump, cli.No, "Pod default/urgent fits"},
		{bareNode, pipedDump, cli.BadInput, "misfits.yaml:11:22: spec.priorityClassName"},
		{`{"kind":"List","items":[]}`, pipedDump, cli.BadInput, "no nodes"},
		{podHeader + plainSpec, piped + " --config " + config, cli.BadInput, `no profile for "default-scheduler": name one of packer`},
		{podHeader + plainSpec + "  nodeSelecter: {a: b}\n", piped, cli.BadInput, `stdin:6:3: spec: unknown key "nodeSelecter"`},
		{podHeader + "spec: {containers: []}\n", piped, cli.BadInput, "stdin:4:8: spec.containers: Required"},
		{"apiVersion: apps/v1\nkind: Deploymnet\n", piped, cli.BadInput, "Deployment"},
		{"apiVersion: serving.knative.dev/v1\nkind: Service\n", piped, cli.BadInput, "no pods to judge"},
		{"", "--cluster absent.json -f web.yaml", cli.BadInput, "absent.json: no such file"},
		{"", "--cluster - -f -", cli.BadInput, "only once"},
		{"", "-f web.yaml", cli.BadInput, "[cluster kubeconfig]"},
		{"", piped + " --kubeconfig k", cli.BadInput, "give one"},
		{"", piped + " web.yaml", cli.BadInput, "its own -f"},
		{"", piped + " --replicas 0", cli.BadInput, "from 1 to 150000"},
		{"", piped + " -o yaml", cli.BadInput, "use text or json"},
	} {
		t.Run(c.want, func(t *testing.T) {
			if code, stdout, stderr := runExplain(t, c.stdin, c.args); code != c.code || !strings.Contains(stdout+stderr, c.want) {
				t.Errorf("got exit %d, want %d:\n%s%s", code, c.code, stdout, stderr)
			}
		})
	}
}

func TestExplainKeepsTextFromTheTerminal(t *testing.T) {
	t.Chdir("testdata")
	for stdin, args := range map[string]string{
		`{"kind":"Node","metadata":{"name":"n\u001b[2J"},"spec":{"taints":[{"key":"\u001b[1m\nforged","effect":"NoSchedule"}]}}`: "--cluster - -f web.yaml",
		podHeader + plainSpec + `  nodeSelector: {"\e[2J": [b]}`:                                                                 "--cluster cluster.yaml -f -",
	} {
		_, stdout, stderr := runExplain(t, stdin, args)
		if said := stdout + stderr; !strings.Contains(said, "[2J") || strings.Contains(said, "\x1b") || strings.Contains(said, "\nforged") {
			t.Errorf("got %q", said)
		}
	}
}

// A pending pod, saved with kubectl get, is judged in the room that preemption has won for it.
func TestExplainHonoursNominations(t *testing.T) {
	nominee := filepath.Join(t.TempDir(), "nominee.yaml")
	save(t, nominee, `apiVersion: v1
kind: Pod
metadata: {name: nominee, namespace: default, uid: u1}
spec:
  schedulerName: default-scheduler
  priorityClassName: since-deleted
  priority: 7
  containers: [{name: c, image: a, resources: {requests: {cpu: 2500m}}}]
status: {nominatedNodeName: user-0}
`)
	t.Chdir("testdata")
	verdicts := verdictsOf(t, "", "--cluster cluster.yaml --cluster "+nominee+" -f web.yaml -f "+nominee)
	if got := verdicts[0].Feasible; !slices.Equal(got, []string{"disk-0", "user-1"}) {
		t.Errorf("another pod fits on %v", got)
	}
	if got := verdicts[1].Feasible; !slices.Equal(got, []string{"user-0"}) {
		t.Errorf("the nominee fits on %v", got)
	}
	written := "kind: Pod\nmetadata: {name: nominee}\nspec: {containers: [{name: c, image: a, resources: {requests: {cpu: 2500m}}}]}"
	if got := verdictsOf(t, written, "--cluster cluster.yaml --cluster "+nominee+" -f -")[0].Feasible; !slices.Equal(got, []string{"user-0"}) {
		t.Errorf("the nominee, as first written, fits on %v", got)
	}
}
