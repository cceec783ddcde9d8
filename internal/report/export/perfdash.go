package export

import (
	"encoding/json"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/result"
)

type dataItem struct {
	Data   buckets           `json:"data"`
	Unit   string            `json:"unit"`
	Labels map[string]string `json:"labels"`
}

// buckets leaves out a figure that is no finite number.
type buckets struct {
	Average *float64 `json:",omitempty"`
	Perc50  *float64 `json:",omitempty"`
	Perc90  *float64 `json:",omitempty"`
	Perc99  *float64 `json:",omitempty"`
}

// Perfdash writes the throughput and latencies of each setting, and returns what it left out.
func Perfdash(w io.Writer, f *result.Folder, settings []result.Setting) (leftOut []string, err error) {
	items, omitted := []dataItem{}, omissionsOf(f)
	for _, s := range settings {
		add := func(name string, unit metric.Unit, data buckets) {
			if data != (buckets{}) {
				items = append(items, dataItem{data, string(unit), perfdashLabels(f.Run, s, name)})
			}
		}
		if omitted.admits(metric.PodsPerSecond, s.Point, metric.PodsPerSecond.OfSetting(s)) {
			add("SchedulingThroughput", metric.PerSecond, throughputBuckets(s))
		}
		for _, d := range distributions {
			data, err := d.buckets(f, s, &omitted)
			if err != nil {
				return nil, err
			}
			add(d.name, metric.Milliseconds, data)
		}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return omitted, encoder.Encode(struct {
		Version   string     `json:"version"`
		DataItems []dataItem `json:"dataItems"`
	}{"v1", items})
}

func perfdashLabels(run result.Run, s result.Setting, name string) map[string]string {
	all := map[string]string{"Metric": name}
	var path []string
	for _, l := range usedLabels(run, s.Point) {
		all[l.name], path = l.value, append(path, l.name+"="+l.value)
	}
	all["Name"] = strings.Join(path, "/")
	return all
}

// throughputBuckets takes percentiles over the whole seconds of all repeats. If one is
// so short that its ramp-up would dominate, they are over the repeats' rates instead.
func throughputBuckets(s result.Setting) buckets {
	const fewestSeconds = 5
	short := slices.ContainsFunc(s.Valid, func(c result.Cell) bool { return c.Seconds < fewestSeconds || c.Timeline == nil })
	var samples []float64
	var average float64
	for _, cell := range s.Valid {
		average += cell.PodsPerSecond / float64(len(s.Valid))
		if short {
			samples = append(samples, cell.PodsPerSecond)
			continue
		}
		for _, step := range cell.Timeline {
			if step.End-step.Start > 0.999 && step.End <= cell.Seconds {
				samples = append(samples, float64(step.Bound))
			}
		}
	}
	if samples == nil {
		return buckets{Average: &average}
	}
	slices.Sort(samples)
	rank := func(percentile int) *float64 { return &samples[int(math.Ceil(float64(percentile*len(samples))/100))-1] }
	return buckets{&average, rank(50), rank(90), rank(99)}
}

type distribution struct {
	name          string
	series        result.Series
	summary       func(result.Setting) *result.Latency
	p50, p90, p99 metric.Metric
}

var distributions = []distribution{
	{"SchedulingLatency", result.EndToEnd, func(s result.Setting) *result.Latency { return s.LatencyMs }, metric.P50, metric.P90, metric.P99},
	{"PodStartupLatency", result.Startup, func(s result.Setting) *result.Latency { return s.StartupMs }, metric.StartupP50, metric.StartupP90, metric.StartupP99},
}

func (d distribution) buckets(f *result.Folder, s result.Setting, omitted *omissions) (buckets, error) {
	read := func(m metric.Metric) *float64 {
		if r := m.OfSetting(s); omitted.admits(m, s.Point, r) {
			return &r.Value
		}
		return nil
	}
	b := buckets{Perc50: read(d.p50), Perc90: read(d.p90), Perc99: read(d.p99)}
	if b.Perc50 == nil || d.summary(s).NeverBound > 0 {
		return b, nil
	}
	merged := result.NewHistogram()
	for _, cell := range s.Valid {
		histograms, err := f.Histograms(cell)
		if err != nil {
			return b, err
		}
		if h := histograms[d.series]; h != nil {
			merged.Merge(h)
		}
	}
	b.Average = new(merged.Mean() / 1e6)
	return b, nil
}
