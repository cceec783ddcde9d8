package report

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

var update = flag.Bool("update", false, "rewrite the tables in testdata")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tableOf(t *testing.T, f *result.Folder) string {
	t.Helper()
	var out strings.Builder
	check(t, WriteTable(&out, f))
	return out.String()
}

func troubledFolder(t *testing.T) *result.Folder {
	run := resulttest.Sweep{Nodes: []int{1000, 5000}, Percentages: []int{0, 1, 100}, Rates: []sweep.Rate{2000}, Repeats: 2}.Run()
	run.Warnings = []string{"etcd is on tmpfs, where fsync is free"}
	f := resulttest.Folder(t, run, func(s *resulttest.Sample) {
		switch [2]int{s.Nodes, s.Percentage} {
		case [2]int{1000, 0}:
			*s = resulttest.Storm(s.Point, 1900, 100)
		case [2]int{1000, 1}:
			*s = resulttest.Storm(s.Point, 100, 0)
			s.NodesExamined, s.Warnings = nil, []string{"the machine was busy"}
		case [2]int{1000, 100}:
			s.Invalidate("the generator fell behind", "the audit failed")
			s.Findings = []string{"pod web-1 was bound twice"}
		case [2]int{5000, 100}:
			s.Saturated = s.Repeat == 1
		}
	})
	check(t, os.RemoveAll(filepath.Join(f.Dir, "cells", "schedworker-n5000-p1-w1-r2000-1")))
	return resulttest.Open(t, f.Dir)
}

func TestBriefKeepsTheFiguresAndNamesTheLimit(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), func(s *resulttest.Sample) { s.Bottleneck = &result.Bottleneck{Limit: result.LimitEtcd} })
	var out strings.Builder
	check(t, WriteBrief(&out, f))
	if got := out.String(); !strings.Contains(got, "pods/s") || !strings.Contains(got, "Limited by: etcd (1 setting)") || strings.Contains(got, "Stages") {
		t.Errorf("got\n%s", got)
	}
}

func TestTables(t *testing.T) {
	both := resulttest.Sweep{Schedulers: []string{"schedworker", "kube-scheduler"}, Percentages: []int{0, 10}, Rates: []sweep.Rate{sweep.Max, 250}, Repeats: 3}
	for name, f := range map[string]*result.Folder{
		"sweep":       resulttest.Folder(t, both.Run(), nil),
		"one-setting": resulttest.Folder(t, resulttest.Sweep{Repeats: 2}.Run(), nil),
		"no-valid":    resulttest.Folder(t, resulttest.Sweep{}.Run(), func(s *resulttest.Sample) { s.Invalidate("lost etcd") }),
		"troubled":    troubledFolder(t),
	} {
		got, path := tableOf(t, f), filepath.Join("testdata", name+".txt")
		if *update {
			check(t, os.WriteFile(path, []byte(got), 0o644))
		}
		want, err := os.ReadFile(path)
		check(t, err)
		if got != string(want) {
			t.Errorf("%s: got\n%s\nwant\n%s", path, got, want)
		}
	}
}
