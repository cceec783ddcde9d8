package plots

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/report/human"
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
	latency := cell.Rate != sweep.Max && slices.ContainsFunc(t, func(i result.Interval) bool { return i.P99Ms != nil })
	s := slide{
		name:     v.fileName("timeline"),
		title:    fmt.Sprintf("Timeline at %s, percentage %s", human.Plural(cell.Nodes, "node"), human.Percentage(cell.Percentage)),
		subtitle: v.subtitle(),
		legend:   legend{series: []entry{lineEntry("offered", offeredLine), lineEntry("bound", boundLine), lineEntry("backlog", backlogLine)}},
		notes: []string{fmt.Sprintf("Seeks %s per pod. Steps of %s s. The backlog is pods offered and not yet bound.",
			human.Plural(cell.NodesSought, "node"), human.Exact(t[0].End-t[0].Start))},
		chart: func(c draw.Canvas) { t.draw(c, latency) },
	}
	if latency {
		s.legend.series = append(s.legend.series, lineEntry("p99 latency", latencyLine))
		s.notes = append(s.notes, "Each p99 is over the pods bound in its step.")
	}
	if len(setting.Valid) > 1 {
		s.notes = append(s.notes, fmt.Sprintf("This is the slowest of %d valid repeats.", len(setting.Valid)))
	}
	if cell.Saturated && cell.Rate != sweep.Max {
		s.notes = append(s.notes, saturatedNote)
	}
	if unbound := cell.Pods.Offered - cell.Pods.Bound; unbound > 0 {
		s.notes = append(s.notes, "Never bound: "+human.Plural(unbound, "pod")+".")
	}
	return s, true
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
// batch of bindings over a sliver of time would draw as a huge rate.
func (t timeline) forRates() timeline {
	last := len(t) - 1
	if last == 0 || t[last].End-t[last].Start >= (t[0].End-t[0].Start)/2 {
		return t
	}
	folded := slices.Clone(t[:last])
	folded[last-1].End = t[last].End
	folded[last-1].Offered += t[last].Offered
	folded[last-1].Bound += t[last].Bound
	return folded
}

// sample is a value at a time in seconds. A nil value is a gap.
type sample struct {
	time  float64
	value *float64
}

func (t timeline) steps(value func(result.Interval) *float64) []sample {
	var samples []sample
	for _, i := range t {
		samples = append(samples, sample{i.Start, value(i)}, sample{i.End, value(i)})
	}
	return samples
}

func (t timeline) rate(count func(result.Interval) int) []sample {
	return t.forRates().steps(func(i result.Interval) *float64 { return new(float64(count(i)) / (i.End - i.Start)) })
}

func (t timeline) backlog() []sample {
	samples := []sample{{t[0].Start, new(0.0)}}
	for _, i := range t {
		samples = append(samples, sample{i.End, new(float64(i.Backlog))})
	}
	return samples
}

// track is one of the stacked panels.
type track struct {
	label string
	tick  func(float64) string
	// least is the lowest top of the axis.
	least  float64
	traces []trace
}

type trace struct {
	style   draw.LineStyle
	samples []sample
}

func (t timeline) tracks(latency bool) []track {
	tracks := []track{
		{"Pods/s", human.Exact, 0, []trace{
			{offeredLine, t.rate(func(i result.Interval) int { return i.Offered })},
			{boundLine, t.rate(func(i result.Interval) int { return i.Bound })},
		}},
		{"Backlog", human.Exact, 4, []trace{{backlogLine, t.backlog()}}},
	}
	if latency {
		p99s := t.steps(func(i result.Interval) *float64 { return i.P99Ms })
		tracks = append(tracks, track{"p99", human.ExactLatency, 0, []trace{{latencyLine, p99s}}})
	}
	return tracks
}

func (t timeline) draw(canvas draw.Canvas, latency bool) {
	const timeAxis, gap vg.Length = 46, 12
	tracks, end := t.tracks(latency), t[len(t)-1].End
	height := (canvas.Size().Y - timeAxis + gap) / vg.Length(len(tracks))
	for i, track := range tracks {
		cell := canvas
		cell.Max.Y -= vg.Length(i) * height
		axes := panel{yLabel: track.label, y: linearScale(track.highest(), 8-len(tracks), track.tick)}
		if i == len(tracks)-1 {
			axes.xLabel, axes.xTicks = "Seconds since the first measured arrival", timeTicks(end)
		} else {
			cell.Min.Y = cell.Max.Y - height + gap
		}
		inside := axes.draw(cell)
		for _, trace := range track.traces {
			trace.draw(inside, end)
		}
	}
}

// timeTicks stays clear of the right edge, where a label would narrow the lowest panel alone.
func timeTicks(end float64) []plot.Tick {
	var ticks []plot.Tick
	for _, tick := range linearScale(end, 11, human.Exact).ticks {
		if tick.Value /= end; tick.Value <= 0.96 {
			ticks = append(ticks, tick)
		}
	}
	return ticks
}

func (t track) highest() float64 {
	highest := t.least
	for _, trace := range t.traces {
		for _, s := range trace.samples {
			if s.value != nil {
				highest = max(highest, *s.value)
			}
		}
	}
	return highest
}

func (t trace) draw(inside area, end float64) {
	var path strokes
	for _, s := range t.samples {
		if s.value == nil {
			path.lift()
		} else {
			path.lineTo(inside.at(s.time/end, *s.value))
		}
	}
	inside.StrokeLines(t.style, path.parts...)
}
