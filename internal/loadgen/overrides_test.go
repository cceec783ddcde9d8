package loadgen

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/cli"
)

func TestBadOverridesAreAllNamed(t *testing.T) {
	cases := []struct{ flag, want string }{
		{"--pods=1e3", `--pods: "1e3" is not a whole number`},
		{"--repeats=99999999999999999999", "--repeats: 99999999999999999999 is far out of range"},
		{"--seed=-1", `--seed: "-1" is not a seed`},
		{"--nodes=5,000", "without thousands separators"},
		{"--percentage=", "--percentage: has 0 values"},
		{"--rate=0", `--rate: "0" is not a rate`},
		{"--workers=1,65", "--workers: 65 is out of range"},
		{"--generators=65", "--generators: 65 is out of range"},
		{"--sharing=shards", "--sharing: there is no way of sharing nodes"},
		{"--best-of=-1", "--best-of: -1 is out of range"},
		{"--staleness=50", `--staleness: "50" is not a duration`},
		{"--check=maybe", `--check: "maybe" is neither on nor off`},
		{"--fullness=101", "--fullness: 101 is out of range"},
		{"--scheduler=volcano", `--scheduler: there is no scheduler "volcano"`},
		{"--config=a.yaml", "--config: a.yaml: no such file"},
	}
	args := []string{"check", "basic"}
	for _, c := range cases {
		args = append(args, c.flag)
	}
	code, stdout, stderr := executeInProcess(t, args...)
	if code != cli.BadInput || stdout != "" || strings.Count(stderr, "\n") != 1+len(cases) {
		t.Errorf("exit %d, stdout %q, stderr\n%s", code, stdout, stderr)
	}
	for _, c := range cases {
		if !strings.Contains(stderr, c.want) {
			t.Errorf("%s: no %q in\n%s", c.flag, c.want, stderr)
		}
	}
}

func TestOverridesComeFromTheEnvironmentUnlessGiven(t *testing.T) {
	t.Setenv("PODSTORM_NODES", "5000,6000,7000")
	t.Setenv("PODSTORM_SEED", "5")
	if got := checkOutput(t, "basic", "--seed", "6"); !strings.Contains(got, "(3 settings, 1 repeat), seed 6") {
		t.Errorf("got\n%s", got)
	}
}

func TestPlacedPodsThatDoNotFitAreBadInput(t *testing.T) {
	path := saveProfile(t, "full.yaml", `
cluster: {pools: [{nodes: 1, maxPods: 1}], placed: [{template: web, pods: 2}]}
templates: {web: {kind: Pod, spec: {containers: [{name: c, image: i}]}}}
workloads: [{template: web}]
load: {pods: 1}
`)
	if code, _, stderr := executeInProcess(t, "check", path); code != cli.BadInput || !strings.Contains(stderr, "full.yaml:2:53: ") {
		t.Errorf("exit %d: %s", code, stderr)
	}
}
