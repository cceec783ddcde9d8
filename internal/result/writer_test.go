package result_test

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func create(t *testing.T, dir string, run result.Run) *result.Writer {
	t.Helper()
	w, err := result.Create(dir, run, []byte("name: test\n"))
	check(t, err)
	return w
}

func tree(t *testing.T, dir string) string {
	t.Helper()
	var paths []string
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return strings.Join(paths[1:], " ")
}

func TestCreateLeavesExistingFilesAlone(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, ".notes"), nil, 0o644))
	for _, target := range []string{dir, filepath.Join(dir, ".notes")} {
		if _, err := result.Create(target, resulttest.Sweep{}.Run(), nil); !errors.Is(err, result.ErrExists) || !strings.Contains(err.Error(), target) {
			t.Errorf("%s: got %v", target, err)
		}
	}
	if got := tree(t, dir); got != ".notes" {
		t.Errorf("the folder holds %s", got)
	}
}

func TestRacingRunsNeverShareAFolder(t *testing.T) {
	const racers = 8
	parent, run := t.TempDir(), resulttest.Sweep{}.Run()
	errs, dirs := make([]error, racers), make([]string, racers)
	var group sync.WaitGroup
	for i := range racers {
		group.Go(func() {
			_, errs[i] = result.Create(filepath.Join(parent, "out"), run, nil)
			if w, err := result.CreateUnder(parent, run, nil); err != nil {
				t.Error(err)
			} else {
				dirs[i] = w.Dir()
			}
		})
	}
	group.Wait()
	if rest := slices.DeleteFunc(errs, func(err error) bool { return errors.Is(err, result.ErrExists) }); len(rest) != 1 || rest[0] != nil {
		t.Errorf("want one winner, got %v", rest)
	}
	if slices.Sort(dirs); len(slices.Compact(slices.Clone(dirs))) != racers {
		t.Errorf("shared folders: %v", dirs)
	}
}

func TestCreateUnderMakesAPlainName(t *testing.T) {
	for profile, want := range map[string]string{
		"quick": "quick", "../my team/größe\n": "my-team-größe", "..": "run", "": "run", strings.Repeat("é", 300): strings.Repeat("é", 48),
	} {
		parent, run := t.TempDir(), resulttest.Sweep{}.Run()
		run.Profile = profile
		w, err := result.CreateUnder(parent, run, nil)
		check(t, err)
		if want := filepath.Join(parent, want+"-20260304-050607"); w.Dir() != want {
			t.Errorf("%q: got %s, want %s", profile, w.Dir(), want)
		}
	}
}

func TestCreateRefusesAPlanWithoutAFolderPerCell(t *testing.T) {
	for _, axes := range []resulttest.Sweep{{Nodes: []int{5, 5}}, {Schedulers: []string{"bin/scheduler"}}} {
		parent := t.TempDir()
		if _, err := result.Create(filepath.Join(parent, "out"), axes.Run(), nil); err == nil || tree(t, parent) != "" {
			t.Errorf("%+v: error %v, left %q", axes, err, tree(t, parent))
		}
	}
}

func TestAbandonRemovesOnlyWhatCreateMade(t *testing.T) {
	parent, run := t.TempDir(), resulttest.Sweep{}.Run()
	check(t, create(t, parent, run).Abandon())
	w := create(t, filepath.Join(parent, "a", "b", "c"), run)
	check(t, os.Mkdir(filepath.Join(parent, "a", "other"), 0o755))
	check(t, w.Abandon())
	if got := tree(t, parent); got != "a a/other" {
		t.Errorf("left %q", got)
	}
}

func TestAddKeepsWholeCellsOnly(t *testing.T) {
	run := resulttest.Sweep{Repeats: 2}.Run()
	w := create(t, t.TempDir(), run)
	first := resulttest.Storm(run.Planned[0], 10, 0)
	check(t, w.Add(first.Cell, first.Histograms))
	for name, spoil := range map[string]func(*resulttest.Sample){
		"added before":           func(s *resulttest.Sample) { s.Repeat = 0 },
		"unplanned":              func(s *resulttest.Sample) { s.Repeat = 2 },
		"not a number":           func(s *resulttest.Sample) { s.PodsPerSecond = math.NaN() },
		"no histograms":          func(s *resulttest.Sample) { s.Histograms = nil },
		"invalid with no reason": func(s *resulttest.Sample) { s.Valid = false },
	} {
		sample := resulttest.Storm(run.Planned[1], 10, 0)
		if spoil(&sample); w.Add(sample.Cell, sample.Histograms) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
	check(t, w.Abandon())
	const cell = "cells/schedworker-n5000-p0-w1-rmax-0"
	if got, want := tree(t, w.Dir()), "cells "+cell+" "+cell+"/cell.json "+cell+"/latency.hlog profile.yaml run.json"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestHistogramLogHasTheStandardLayout(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), func(s *resulttest.Sample) {
		h := result.NewHistogram()
		check(t, h.RecordValue(2_097_151))
		*s = resulttest.Storm(s.Point, 1, 0)
		s.SetPodsPerSecond(1 / 1.5)
		s.Stages, s.LatencyMs, s.Histograms = nil, result.Summarize(h, 0), result.Histograms{result.EndToEnd: h}
	})
	text, err := os.ReadFile(cellPath(f, 0, "latency.hlog"))
	check(t, err)
	const want = `#[Histogram log format version 1.3]
#[StartTime: 1772600767 (seconds since epoch), 2026-03-04T05:06:07Z]
#[BaseTime: 1772600767 (seconds since epoch)]
"StartTimestamp","Interval_Length","Interval_Max","Interval_Compressed_Histogram"
Tag=end-to-end,0.250000,1.500000,2.097151,HISTF
`
	if got := regexp.MustCompile(`HISTF\S+`).ReplaceAllString(string(text), "HISTF"); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
