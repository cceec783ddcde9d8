package plots

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

var (
	offeredLine = draw.LineStyle{Color: rgb(0xb6bec7), Width: 5}
	boundLine   = draw.LineStyle{Color: pens[0].color, Width: 2}
	backlogLine = draw.LineStyle{Color: pens[1].color, Width: 2}
	latencyLine = draw.LineStyle{Color: pens[2].color, Width: 2}
)

// timeline is one cell's storm.
type timeline []result.Interval

// timelineSlide shows the slowest repeat of a setting: that is where a stall would be.
func timelineSlide(v view, setting result.Setting) (slide, bool) {
	cell := slices.MaxFunc(setting.Valid, func(a, b result.Cell) int { return cmp.Compare(slowness(a), slowness(b)) })
	t := timelineOf(cell)
	if len(t) == 0 {
		return slide{}, false
	}
	rates := t.ratesTrack(cell.Rate)
	tracks := []track{rates, t.backlogTrack()}
	s := slide{
		name:     v.fileName("timeline"),
		title:    "Timeline at " + human.Plural(cell.Nodes, "node") + ", " + human.Scoring(cell.Percentage),
		subtitle: v.subtitle(),
		slight:   len(t) == 1,
		legend:   legend{series: []entry{lineEntry("offered", offeredLine), lineEntry("bound", boundLine), lineEntry("backlog", backlogLine)}},
		notes: []string{fmt.Sprintf("Seeks %s per pod. Intervals of %s s. The backlog is pods offered and not yet bound.",
			human.Plural(cell.NodesSought, "node"), human.Exact(math.Round(1000*(t[0].End-t[0].Start))/1000))},
	}
	if cell.Rate != sweep.Max && slices.ContainsFunc(t, func(i result.Interval) bool { return i.P99Ms != nil }) {
		tracks = append(tracks, t.latencyTrack())
		s.legend.series = append(s.legend.series, lineEntry("p99 latency", latencyLine))
		s.notes = append(s.notes, "Each p99 is over the pods bound in its interval.")
	}
	if rates.overflows() {
		s.notes = append(s.notes, "Offered pods run off the scale while they fill the backlog.")
	}
	s.notes = append(s.notes, caveats(cell, setting)...)
	end := t[len(t)-1].End
	done := marksOf(cell, end)
	done.explain(&s)
	s.chart = func(c draw.Canvas) { drawTracks(c, tracks, done, end) }
	return s, true
}

func caveats(cell result.Cell, setting result.Setting) []string {
	var notes []string
	if len(setting.Valid) > 1 {
		notes = append(notes, fmt.Sprintf("This is the slowest of %d valid repeats.", len(setting.Valid)))
	}
	if cell.Saturated && cell.Rate != sweep.Max {
		notes = append(notes, saturatedNote)
	}
	if unbound := cell.Pods.Offered - cell.Pods.Bound; unbound > 0 {
		notes = append(notes, "Never bound: "+human.Plural(unbound, "pod")+".")
	}
	return notes
}

func slowness(cell result.Cell) float64 {
	if cell.Rate == sweep.Max || cell.LatencyMs == nil {
		return -cell.PodsPerSecond
	}
	return cell.LatencyMs.P99
}

func timelineOf(cell result.Cell) timeline {
	const fewestSteps = 20
	intervals := cell.Timeline
	if len(intervals) < fewestSteps && len(cell.FineTimeline) > 0 {
		intervals = cell.FineTimeline
	}
	return where(intervals, func(i result.Interval) bool { return i.End > i.Start })
}

// forRates folds a short last interval into the one before it. Alone, one
// batch of bindings over a sliver of time would draw as a huge rate. An empty
// one stays, since folding it would draw a dip that never happened.
func (t timeline) forRates(count func(result.Interval) int) timeline {
	last := len(t) - 1
	if last == 0 || count(t[last]) == 0 || t[last].End-t[last].Start >= 0.9*(t[0].End-t[0].Start) {
		return t
	}
	folded := slices.Clone(t[:last])
	folded[last-1].End = t[last].End
	folded[last-1].Offered += t[last].Offered
	folded[last-1].Bound += t[last].Bound
	return folded
}

func (t timeline) steps(value func(result.Interval) *float64) []sample {
	var samples []sample
	for _, i := range t {
		samples = append(samples, sample{i.Start, value(i)}, sample{i.End, value(i)})
	}
	return samples
}

func (t timeline) rate(count func(result.Interval) int) []sample {
	return t.forRates(count).steps(func(i result.Interval) *float64 { return new(float64(count(i)) / (i.End - i.Start)) })
}

func (t timeline) ratesTrack(rate sweep.Rate) track {
	offered := trace{offeredLine, t.rate(func(i result.Interval) int { return i.Offered })}
	bound := trace{boundLine, t.rate(func(i result.Interval) int { return i.Bound })}
	top := max(offered.highest(), bound.highest())
	if rate == sweep.Max && bound.highest() > 0 {
		// The backlog fills in one burst, which would flatten everything after it.
		top = min(top, 1.5*bound.highest())
	}
	return track{label: "Pods/s", tick: human.Exact, top: top, traces: []trace{offered, bound}}
}

func (t timeline) backlogTrack() track {
	backlog := trace{backlogLine, []sample{{t[0].Start, new(0.0)}}}
	for _, i := range t {
		backlog.samples = append(backlog.samples, sample{i.End, new(float64(i.Backlog))})
	}
	// A lower top would get ticks at fractions of a pod.
	return track{label: "Backlog", tick: human.Exact, top: max(5, backlog.highest()), traces: []trace{backlog}}
}

func (t timeline) latencyTrack() track {
	p99s := trace{latencyLine, t.steps(func(i result.Interval) *float64 { return i.P99Ms })}
	return track{label: "p99", tick: human.ExactLatency, top: p99s.highest(), traces: []trace{p99s}}
}
