package report

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return content
}

func render(t *testing.T, f *result.Folder) string {
	t.Helper()
	path, err := Render(f)
	check(t, err)
	return string(read(t, path))
}

func TestPNGIsFullHD(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), nil)
	render(t, f)
	size, err := png.DecodeConfig(bytes.NewReader(read(t, f.Dir, "plots", "throughput-by-percentage.png")))
	if err != nil || size.Width != 1920 || size.Height != 1080 {
		t.Errorf("the PNG is %d by %d: %v", size.Width, size.Height, err)
	}
}

func TestRenderingAgainDropsOnlyItsOwnStalePlots(t *testing.T) {
	f := resulttest.Folder(t, resulttest.Sweep{}.Run(), nil)
	render(t, f)
	check(t, os.WriteFile(filepath.Join(f.Dir, "plots", "mine.png"), nil, 0o644))
	check(t, os.RemoveAll(filepath.Join(f.Dir, "cells")))
	if page := render(t, resulttest.Open(t, f.Dir)); !strings.Contains(page, "no valid cell") || strings.Contains(page, "<figure") {
		t.Errorf("the page of a run without cells:\n%s", page)
	}
	if left, err := os.ReadDir(filepath.Join(f.Dir, "plots")); err != nil || len(left) != 1 || left[0].Name() != "mine.png" {
		t.Errorf("plots holds %v: %v", left, err)
	}
}

func TestTextFromTheFolderStaysText(t *testing.T) {
	const odd = "<i>&\x1b[1m\u009b\r"
	run := resulttest.Sweep{Schedulers: []string{"<i>&"}, Rates: []sweep.Rate{100}, Repeats: 2}.Run()
	run.Profile, run.Description, run.Machine.CPU, run.Versions.Etcd = odd, odd, odd, odd
	run.Command, run.Warnings = []string{odd, odd, odd, odd}, []string{odd}
	f := resulttest.Folder(t, run, func(s *resulttest.Sample) {
		s.Warnings, s.Findings, s.Roles[0].Name, s.MemoryMeasure = []string{odd}, []string{odd}, odd, odd
		s.Waiting = []result.Waiting{{Workload: odd, Pods: 1, Reason: odd}}
		if s.Repeat == 1 {
			s.Invalidate(odd)
		}
	})
	var document strings.Builder
	check(t, WriteJSON(&document, f))
	page := render(t, f)
	for name, text := range map[string]string{"table": tableOf(t, f), "JSON": document.String(), "page": page} {
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }) {
			t.Errorf("the %s has a control character", name)
		}
	}
	checkInert(t, page)
	if strings.Contains(page, "<i>") || !strings.Contains(page, "&lt;i&gt;&amp;") {
		t.Error("the page does not escape markup")
	}
	var decoded result.Run
	if err := json.Unmarshal([]byte(document.String()), &decoded); err != nil || decoded.Profile != odd {
		t.Errorf("the JSON names profile %q: %v", decoded.Profile, err)
	}
	var svg struct {
		Texts []string `xml:"g>text"`
	}
	check(t, xml.Unmarshal(read(t, f.Dir, "plots", "p99-by-percentage.svg"), &svg))
	if words := strings.Join(svg.Texts, " "); !strings.Contains(words, "profile <i>&") {
		t.Errorf("the SVG says: %s", words)
	}
}
