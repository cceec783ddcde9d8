package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/podstorm/podstorm/internal/answers/gate"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/result/resulttest"
	"github.com/podstorm/podstorm/internal/sweep"
)

const awkward = "=SUM(A1);@B2 \"q\", <b>&\x01\nBenchmarkX 1 1 ns/op"

// Each size of cluster stands for one fate. At unlucky, only the second repeat leaves pods unbound.
const sound, unlucky, spoiled, lost = 100, 200, 300, 400

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func near(a, b float64) bool { return math.Abs(a-b) <= b*1e-8 }

func mixedFolder(t *testing.T) (*result.Folder, []result.Setting) {
	run := resulttest.Sweep{Nodes: []int{sound, unlucky, spoiled, lost}, Rates: []sweep.Rate{100}, Repeats: 2}.Run()
	run.Profile = awkward
	f := resulttest.Folder(t, run, func(s *resulttest.Sample) {
		*s = resulttest.Storm(s.Point, 400, 0)
		if s.Nodes == unlucky && s.Repeat == 1 {
			*s = resulttest.Storm(s.Point, 380, 20)
		} else if s.Nodes == spoiled {
			s.Invalidate(awkward)
		}
	})
	check(t, os.RemoveAll(filepath.Join(f.Dir, "cells", "schedworker-n400-p0-w1-r100-0")))
	check(t, os.Truncate(filepath.Join(f.Dir, "cells", "schedworker-n400-p0-w1-r100-1", "cell.json"), 50))
	f = resulttest.Open(t, f.Dir)
	settings, err := f.Settings()
	check(t, err)
	return f, settings
}

func TestCSV(t *testing.T) {
	f, settings := mixedFolder(t)
	var out bytes.Buffer
	check(t, CSV(&out, f))
	rows, err := csv.NewReader(&out).ReadAll()
	check(t, err)
	got := map[string][2]string{}
	for _, row := range rows[1:] {
		field := func(name string) string { return row[slices.Index(rows[0], name)] }
		got[field("nodes")+"/"+field("repeat")] = [2]string{field("status"), field("p99Ms")}
		if figures := row[slices.Index(rows[0], "status")+1 : len(row)-1]; field("status") != "valid" && strings.Join(figures, "") != "" {
			t.Errorf("a cell that is %s has figures: %q", field("status"), figures)
		}
		if !strings.HasPrefix(field("profile"), `'=SUM(A1);'@B2 "q",`) || strings.HasPrefix(field("notes"), "=") {
			t.Errorf("a formula is live in %q", row)
		}
	}
	for cell, want := range map[string][2]string{"200/1": {"valid", "inf"}, "300/0": {"invalid"}, "400/0": {"missing"}, "400/1": {"damaged"}} {
		if got[cell] != want {
			t.Errorf("%s is %q, want %q", cell, got[cell], want)
		}
	}
	if p99, _ := strconv.ParseFloat(got["100/0"][1], 64); !near(p99, settings[0].Valid[0].LatencyMs.P99) {
		t.Errorf("p99 is %v", p99)
	}
}

func TestBenchIsReadByBenchfmt(t *testing.T) {
	f, settings := mixedFolder(t)
	var out bytes.Buffer
	leftOut, err := Bench(&out, f, settings)
	check(t, err)
	var lines []*benchfmt.Result
	reader := benchfmt.NewReader(&out, "bench")
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Error(record)
		case *benchfmt.Result:
			lines = append(lines, record.Clone())
		}
	}
	if len(lines) != 4 || reader.Units().GetBetter("pods/s") != 1 || reader.Units().GetBetter("p99-sec") != -1 {
		t.Fatalf("%d lines, units %v", len(lines), reader.Units())
	}
	for i, line := range lines {
		cell := settings[i/2].Valid[i%2]
		rate, hasRate := line.Value("pods/s")
		p99, hasP99 := line.Value("p99-sec")
		p50, _ := line.Value("p50-sec")
		if whole := cell.Nodes == sound; hasRate != whole || hasP99 != whole || !near(p50*1000, cell.LatencyMs.P50) ||
			whole && !(near(rate, cell.PodsPerSecond) && near(p99*1000, cell.LatencyMs.P99)) {
			t.Errorf("%s: %v", line.Name, line.Values)
		}
	}
	for _, want := range []string{"is invalid", "is missing", "is damaged", "p99 of 200 nodes", "throughput figures of 200 nodes"} {
		if !strings.Contains(strings.Join(leftOut, "\n"), want) {
			t.Errorf("%q is not among %q", want, leftOut)
		}
	}
}

func TestPerfdash(t *testing.T) {
	f, settings := mixedFolder(t)
	var out bytes.Buffer
	_, err := Perfdash(&out, f, settings)
	check(t, err)
	var doc struct {
		Version   string
		DataItems []struct {
			Data   map[string]float64
			Unit   string
			Labels map[string]string
		}
	}
	check(t, json.Unmarshal(out.Bytes(), &doc))
	var got []string
	for _, item := range doc.DataItems {
		got = append(got, strings.Join([]string{item.Labels["nodes"], item.Labels["Metric"], item.Unit, strconv.Itoa(len(item.Data))}, " "))
	}
	if want := []string{"100 SchedulingThroughput pods/s 4", "100 SchedulingLatency ms 4", "200 SchedulingLatency ms 2"}; doc.Version != "v1" || !slices.Equal(got, want) {
		t.Fatalf("version %q, items %q", doc.Version, got)
	}
	rate, latency, want := doc.DataItems[0].Data, doc.DataItems[1].Data, settings[0].LatencyMs
	if !near(rate["Average"], settings[0].PodsPerSecond) || rate["Perc50"] < 70 || rate["Perc99"] > 130 ||
		latency["Perc50"] != want.P50 || latency["Perc99"] != want.P99 || latency["Average"] < want.P50/2 || latency["Average"] > want.P99 {
		t.Errorf("throughput %v, latency %v", rate, latency)
	}
}

func TestJUnit(t *testing.T) {
	f, _ := mixedFolder(t)
	var out bytes.Buffer
	check(t, JUnit(&out, f, []Case{
		{Suite: "thresholds", Name: "p99<50ms", Verdict: gate.Fail, Message: awkward, Detail: awkward},
		{Suite: "thresholds", Name: "p50<5ms", Verdict: gate.Inconclusive},
	}))
	var doc struct {
		Tests    int        `xml:"tests,attr"`
		Failures int        `xml:"failures,attr"`
		Errors   int        `xml:"errors,attr"`
		Cases    []struct{} `xml:"testsuite>testcase"`
	}
	check(t, xml.Unmarshal(out.Bytes(), &doc))
	failures, errors := strings.Count(out.String(), "<failure "), strings.Count(out.String(), "<error ")
	if doc.Tests != 11 || len(doc.Cases) != 11 || doc.Failures != 1 || failures != 1 || doc.Errors != 6 || errors != 6 {
		t.Errorf("got %s", &out)
	}
}
