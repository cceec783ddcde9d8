package plots

import (
	"cmp"
	"fmt"
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	figures "github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

// mostTracks is how many panels a slide holds.
const mostTracks = 3

// addMoving takes the same setting as the timeline, and the repeat in which availability fell lowest or else pods waited longest.
func (d *deck) addMoving(v view) {
	settings := v.largest().measured()
	if len(settings) == 0 || d.outnumbered(settings[0].Variant()) {
		return
	}
	cells := where(settings[0].Valid, func(c result.Cell) bool { return c.Moving.Eventful() })
	if len(cells) == 0 {
		return
	}
	cell, chosen := slices.MaxFunc(cells, func(a, b result.Cell) int { return cmp.Compare(a.Moving.PendingSeconds, b.Moving.PendingSeconds) }), "pods waited longest"
	if worst, share, found := figures.LowestAvailability.Worst(cells); found && share < 1 {
		cell, chosen = worst, "availability fell lowest"
	}
	v.facts = append(slices.Clone(v.facts), human.Plural(cell.Nodes, "node"), human.Scoring(cell.Percentage))
	for _, chart := range []func(*result.Moving) (slide, []track){availabilityChart, clusterChart, skewChart} {
		s, tracks := chart(cell.Moving)
		s.name, s.subtitle, s.inlineHeight = v.fileName(s.name), v.subtitle(), min(usualHeight, 140+120*vg.Length(len(tracks)))
		done := marksOf(cell, cell.Moving.Seconds)
		done.explain(&s)
		if len(cells) > 1 {
			s.notes = append(s.notes, fmt.Sprintf("Of %d valid repeats, this is the one in which %s.", len(cells), chosen))
		}
		s.chart = func(c draw.Canvas) { drawTracks(c, tracks, done, cell.Moving.Seconds) }
		d.add(s, len(tracks) > 0)
	}
}

// held draws each count until the next one, and the last until end.
func held[T any](style draw.LineStyle, changes []T, end float64, read func(T) (at float64, count int)) trace {
	t := trace{style: style}
	for i, change := range changes {
		from, count := read(change)
		until := end
		if i+1 < len(changes) {
			until, _ = read(changes[i+1])
		}
		value := new(float64(count))
		t.samples = append(t.samples, sample{min(end, max(0, from)), value}, sample{min(end, max(0, until)), value})
	}
	return t
}

// countTrack keeps its lines off the top edge, and its ticks at whole numbers.
func countTrack(label string, traces ...trace) track {
	t := track{label: label, tick: human.Exact, top: 4, traces: traces}
	for _, trace := range traces {
		t.top = max(t.top, 1.02*trace.highest())
	}
	return t
}

func firstTracks[T any](items []T, s *slide, which string) []T {
	if len(items) > mostTracks {
		s.notes = append(s.notes, fmt.Sprintf("Shows the %d worst of %d %s; the table has more.", mostTracks, len(items), which))
	}
	return items[:min(len(items), mostTracks)]
}

func availabilityChart(m *result.Moving) (s slide, tracks []track) {
	s = slide{
		name: "availability", title: "Available pods of each Deployment",
		legend: legend{series: []entry{lineEntry("wanted", offeredLine), lineEntry("available", boundLine)}},
		notes:  []string{"A pod is available while it and its node are ready."},
	}
	for _, a := range firstTracks(m.LeastAvailable(), &s, "Deployments") {
		t := countTrack("Pods",
			held(offeredLine, a.Timeline, m.Seconds, func(r result.Replicas) (float64, int) { return r.At, r.Wanted }),
			held(boundLine, a.Timeline, m.Seconds, func(r result.Replicas) (float64, int) { return r.At, r.Available }))
		t.caption, t.captionLow = human.Clean(a.Name)+": lowest "+human.Share(a.Lowest.Share()), true
		tracks = append(tracks, t)
	}
	return s, tracks
}

func clusterChart(m *result.Moving) (s slide, tracks []track) {
	s = slide{
		name: "cluster", title: "Nodes, and pods that wait for one",
		legend: legend{series: []entry{lineEntry("nodes", offeredLine), lineEntry("usable", boundLine), lineEntry("Pending", backlogLine)}},
		notes:  []string{"Usable nodes are ready and not cordoned. Pending counts every pod without a node, at its peak in each 1% of the time."},
	}
	if len(m.Nodes) == 0 {
		return s, nil
	}
	return s, []track{
		countTrack("Nodes",
			held(offeredLine, m.Nodes, m.Seconds, func(n result.NodeCount) (float64, int) { return n.At, n.Nodes }),
			held(boundLine, m.Nodes, m.Seconds, func(n result.NodeCount) (float64, int) { return n.At, n.Usable })),
		countTrack("Pending", held(backlogLine, peaksOf(m.Pending, m.Seconds), m.Seconds, func(p result.PendingCount) (float64, int) { return p.At, p.Pods })),
	}
}

// peaksOf has the highest count in each hundredth of the time. Every pod is Pending for a moment, which would draw as a comb.
func peaksOf(counts []result.PendingCount, end float64) []result.PendingCount {
	peaks, current := make([]result.PendingCount, 100), 0
	step := end / float64(len(peaks))
	for i := range peaks {
		peaks[i] = result.PendingCount{At: float64(i) * step, Pods: current}
		for ; len(counts) > 0 && counts[0].At <= float64(i+1)*step; counts = counts[1:] {
			current = counts[0].Pods
			peaks[i].Pods = max(peaks[i].Pods, current)
		}
	}
	return peaks
}

func skewChart(m *result.Moving) (s slide, tracks []track) {
	limitLine := dashed(draw.LineStyle{Color: ink, Width: 1.25})
	s = slide{
		name: "skew", title: "Skew of each spread constraint",
		legend: legend{series: []entry{lineEntry("skew", boundLine), lineEntry("maxSkew", limitLine)}},
		notes:  []string{"Skew is the pods in the fullest domain less those in the emptiest."},
	}
	for _, spread := range firstTracks(m.MostSkewed(), &s, "constraints") {
		limit := new(float64(spread.MaxSkew))
		t := countTrack("Skew", trace{limitLine, []sample{{0, limit}, {m.Seconds, limit}}},
			held(boundLine, spread.Skew, m.Seconds, func(at result.SkewAt) (float64, int) { return at.Seconds, at.Skew }))
		// The caption needs room above the peak.
		t.top, t.caption = 1.3*t.top, human.Clean(spread.Workload+" by "+spread.TopologyKey)
		tracks = append(tracks, t)
	}
	return s, tracks
}
