package reply

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/answers/recommend"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/schedconfig"
	"github.com/podstorm/podstorm/internal/sweep"
)

// tunedProfile is at 100%, by a profile's own value.
const tunedProfile = `
cluster: {pools: [{nodes: 5000}]}
templates: {web: {kind: Pod, spec: {containers: [{name: web, image: web}]}}}
workloads: [{template: web}]
load: {pods: 100}
sweep: {percentageOfNodesToScore: [0, 2, 100]}
scheduler:
  configs:
    mine:
      percentageOfNodesToScore: 2
      profiles:
        - percentageOfNodesToScore: 100
          plugins: {score: {disabled: [{name: ImageLocality}]}}
          pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]
`

// tunedFolder is a sweep in which the default is the fastest setting that places well.
func tunedFolder(t *testing.T, scheduler string, edit func(*resulttest.Sample)) string {
	run := resulttest.Sweep{Schedulers: []string{scheduler}, Percentages: []int{0, 2, 100}, Repeats: 4}.Run()
	for i := range run.Planned {
		run.Planned[i].Config = "mine"
	}
	f := resulttest.Folder(t, run, func(s *resulttest.Sample) {
		s.Quality = &result.Quality{Choices: &result.Choices{Pods: 100, ScoreLostShare: map[int]float64{0: 0.004, 2: 0.06}[s.Percentage]}}
		if edit != nil {
			edit(s)
		}
	})
	if err := os.WriteFile(filepath.Join(f.Dir, "profile.yaml"), []byte(tunedProfile), 0o600); err != nil {
		t.Fatal(err)
	}
	return f.Dir
}

func runRecommend(args ...string) (string, cli.Code) {
	var out bytes.Buffer
	command := RecommendCommand()
	command.SetOut(&out)
	command.SetErr(io.Discard)
	code := cli.Execute(context.Background(), command, args)
	return out.String(), code
}

func TestRecommendedSnippetTakesEffect(t *testing.T) {
	out, code := runRecommend(tunedFolder(t, sweep.KubeScheduler, nil), "-o", "json")
	var doc tuningDocument
	if err := json.Unmarshal([]byte(out), &doc); err != nil || code != 0 {
		t.Fatal(code, err, out)
	}
	got := doc.Recommendations[0]
	if got.Verdict != "change" || got.Current != 100 || *got.Percentage != 0 {
		t.Fatal(out)
	}
	file := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(file, []byte(got.Snippet), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := schedconfig.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	settings, err := schedconfig.Resolve(config, schedconfig.Host{})
	if err != nil || settings.Profiles[0].PercentageOfNodesToScore != 0 || !settings.Packs {
		t.Errorf("%v from:\n%s", err, got.Snippet)
	}
	if binary, err := exec.LookPath(sweep.KubeScheduler); err == nil {
		// This validates the configuration and exits before it would connect.
		check := exec.Command(binary, "--config", file, "--master", "https://127.0.0.1:1", "--secure-port=0", "--write-config-to", file+".out")
		if log, err := check.CombinedOutput(); err != nil {
			t.Errorf("%v: %s", err, log)
		}
	}
}

func TestRecommendOffersNoSchedworkerTimingsToKubeScheduler(t *testing.T) {
	out, code := runRecommend(tunedFolder(t, sweep.Schedworker, nil))
	if code != 0 || strings.Contains(out, "KubeSchedulerConfiguration") || !strings.Contains(out, "no advice about kube-scheduler") || !strings.Contains(out, "--scheduler kube-scheduler") {
		t.Errorf("exit %d:\n%s", code, out)
	}
}

func TestRecommendKnowsOfSettingsThatNeverRan(t *testing.T) {
	dir := tunedFolder(t, sweep.KubeScheduler, nil)
	cells, _ := filepath.Glob(filepath.Join(dir, "cells", "*-p2-*"))
	for _, cell := range cells {
		if err := os.RemoveAll(cell); err != nil {
			t.Fatal(err)
		}
	}
	if out, code := runRecommend(dir); code != cli.Invalid || !strings.Contains(out, "cannot tell") || !strings.Contains(out, "--resume") {
		t.Errorf("exit %d:\n%s", code, out)
	}
}

func TestRecommendExitCodes(t *testing.T) {
	whole := tunedFolder(t, sweep.KubeScheduler, nil)
	flawed := tunedFolder(t, sweep.KubeScheduler, func(s *resulttest.Sample) {
		if s.Repeat == 0 {
			s.Invalidate("lost etcd")
		}
	})
	for _, c := range []struct {
		args []string
		code cli.Code
		says string
	}{
		{[]string{whole, "--current", "10"}, 0, "keep percentageOfNodesToScore at 10"},
		{[]string{whole, "--allow", "scoreLost=7%"}, 0, "from 100 to 2"},
		{[]string{whole}, 0, "default of 50 requests"},
		{[]string{whole, "--current", "30"}, cli.Invalid, "--percentage 0,2,30,100"},
		{[]string{whole, "--p99", "50ms"}, cli.Invalid, "run a fixed rate"},
		{[]string{flawed}, cli.Invalid, "Invalid, and left out: 3 cells"},
		{[]string{whole, "--p99", "50"}, cli.BadInput, ""},
		{[]string{whole, "--p99-rate", "50"}, cli.BadInput, ""},
		{[]string{whole, "--current", "101"}, cli.BadInput, ""},
	} {
		if out, code := runRecommend(c.args...); code != c.code || !strings.Contains(strings.Join(strings.Fields(out), " "), c.says) {
			t.Errorf("%v: exit %d:\n%s", c.args[1:], code, out)
		}
	}
}

func TestSnippetChangesOnlyTheProfilesMeasured(t *testing.T) {
	dir := tunedFolder(t, sweep.KubeScheduler, nil)
	three := strings.Replace(tunedProfile, "        - percentageOfNodesToScore: 100\n", `        - {schedulerName: packer, percentageOfNodesToScore: 70}
        - {schedulerName: heir}
        - schedulerName: default-scheduler
`, 1)
	file := filepath.Join(dir, "profile.yaml")
	if err := os.WriteFile(file, []byte(three), 0o600); err != nil {
		t.Fatal(err)
	}
	out, _ := runRecommend(dir, "-o", "json")
	var doc tuningDocument
	if err := json.Unmarshal([]byte(out), &doc); err != nil || !strings.Contains(out, "no workload used: packer, heir.") {
		t.Fatal(err, out)
	}
	if err := os.WriteFile(file, []byte(doc.Recommendations[0].Snippet), 0o600); err != nil {
		t.Fatal(err)
	}
	config, err := schedconfig.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	settings, err := schedconfig.Resolve(config, schedconfig.Host{})
	if err != nil || len(settings.Profiles) != 3 {
		t.Fatal(err, out)
	}
	for _, p := range settings.Profiles {
		if want := map[string]int{"packer": 70, "heir": 2, "default-scheduler": 0}[p.SchedulerName]; p.PercentageOfNodesToScore != want {
			t.Errorf("%s has %d, want %d", p.SchedulerName, p.PercentageOfNodesToScore, want)
		}
	}
}

func TestRecommendSaysOnlyWhatTheCellsBearOut(t *testing.T) {
	edited := func(edit func(*resulttest.Sample)) string { return tunedFolder(t, sweep.KubeScheduler, edit) }
	burst := func(s *resulttest.Sample) {
		s.ClientQPS, s.ClientBurst = 50, 5000
		s.SetPodsPerSecond(123)
	}
	preempting := edited(func(s *resulttest.Sample) { s.Quality = &result.Quality{Nominated: 10, NodesUsed: 10} })
	for _, c := range []struct {
		args      []string
		code      cli.Code
		says, not string
	}{
		{[]string{edited(burst)}, 0, "100 places best", "not measured"},
		{[]string{edited(burst)}, 0, "50.0 123", "not measured"},
		{[]string{edited(func(s *resulttest.Sample) { burst(s); s.Quality = nil })}, 0, "client rate limit", "places best"},
		{[]string{preempting}, cli.Invalid, "120 sampled pods took a nominated node", "loadgen run"},
		{[]string{preempting, "--allow", "scoreLost=none", "--allow", "nodesUsed=10%"}, 0, "from 100 to 2", "scoreLost"},
		{[]string{edited(func(s *resulttest.Sample) { s.Quality.Caveats = []string{"pods left"} })}, 0, "Quality: pods left.", "cannot tell"},
	} {
		out, code := runRecommend(c.args...)
		if words := strings.Join(strings.Fields(out), " "); code != c.code || !strings.Contains(words, c.says) || strings.Contains(words, c.not) {
			t.Errorf("want %q and not %q: exit %d:\n%s", c.says, c.not, code, out)
		}
	}
}

func TestTheCommandForKubeSchedulerResetsTheRace(t *testing.T) {
	racing := sweep.Point{Scheduler: sweep.Schedworker, Nodes: 500, Workers: 2, Race: sweep.Race{Sharded: true, BestOf: 4, StalenessMs: 5, Unchecked: true}}
	study := tuning{folder: &result.Folder{Run: result.Run{Planned: []sweep.Point{racing}}}}
	commands := study.commands(recommend.Advice{Point: racing, Options: []*recommend.Option{{NodesSought: 500}}})
	if len(commands) != 1 || !strings.Contains(commands[0], "--workers 1 --sharing shared --best-of 0 --staleness 0s --check on") {
		t.Errorf("%q", commands)
	}
}
