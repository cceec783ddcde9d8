package plots

import (
	"slices"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

const lostNote = "Score lost is how far a sampled pod's node fell short of the best of all feasible nodes, on average."

var scoreLost = metric{
	slug: "quality", title: "Score lost", axis: "Score lost per pod (points)", tick: human.Exact, label: human.Figure, combined: "the mean over",
	read: ofChoices(func(c *result.Choices) (float64, bool) { return c.ScoreLost, true }),
}

var preferencesMissed = metric{
	slug: "quality-preferences", title: "Preferences missed", axis: "Soft preferences missed (%)", tick: human.Exact, label: human.Figure,
	combined: "the share over",
	read: ofChoices(func(c *result.Choices) (float64, bool) {
		share, known := c.MissedShare()
		return 100 * share, known
	}),
}

// ofChoices reads a figure from all repeats together, and its range from each.
func ofChoices(figure func(*result.Choices) (float64, bool)) func(result.Setting) (reading, bool) {
	of := func(q *result.Quality) (float64, bool) {
		if q == nil || q.Choices == nil {
			return 0, false
		}
		return figure(q.Choices)
	}
	return func(s result.Setting) (reading, bool) {
		value, known := of(s.Quality())
		spread := result.Range{Low: value, High: value}
		for _, cell := range s.Valid {
			if own, has := of(cell.Quality); has {
				spread = result.Range{Low: min(spread.Low, own), High: max(spread.High, own)}
			}
		}
		return reading{value: value, spread: spread}, known
	}
}

// addQuality draws what sampling costs, if the run has percentages to compare.
func (d *deck) addQuality() {
	if !d.percentages.varies() {
		return
	}
	rates := distinct(d.all.run.Planned, func(p sweep.Point) sweep.Rate { return p.Rate })
	for _, rate := range rates {
		speed := p99
		if rate == sweep.Max {
			speed = throughput(rate)
		}
		for _, v := range d.perVariant(rate, len(rates) > 1) {
			add := func(s slide, hasData bool) {
				s.notes = append(s.notes, qualityCaveats(v)...)
				d.add(s, hasData)
			}
			add(tradeOffSlide(v, speed, d.percentages, d.sizes))
			// The rate changes speed far more than placement, so one is enough for the rest.
			if rate == rates[len(rates)-1] {
				lost, hasData := sweepSlide(v, scoreLost, d.percentages, d.sizes)
				lost.notes = slices.Insert(lost.notes, 0, lostNote)
				add(lost, hasData)
				add(sweepSlide(v, preferencesMissed, d.percentages, d.sizes))
			}
		}
	}
}

func qualityCaveats(v view) []string {
	for _, s := range v.settings {
		if q := s.Quality(); q != nil && len(q.Caveats) > 0 {
			return []string{noteType.shorten(human.Clean(human.Sentence("Caution: "+q.Caveats[0])), slideWidth)}
		}
	}
	return nil
}

// tradeOff has the same lines and dots twice: with their speed, and with their loss.
type tradeOff struct{ speed, lost sweepChart }

func tradeOffSlide(v view, speed metric, percentages, sizes dimension) (slide, bool) {
	judged := func(s result.Setting) bool {
		_, hasSpeed := speed.read(s)
		_, hasLoss := scoreLost.read(s)
		return hasSpeed && hasLoss
	}
	both := v
	both.settings = where(v.settings, judged)
	t := tradeOff{newSweepChart(both, speed, percentages, sizes), newSweepChart(both, scoreLost, percentages, sizes)}
	best := "Up and left is better."
	if speed.slug == p99.slug {
		best = "Down and left is better."
	}
	return slide{
		name: v.fileName("quality-against-speed"), title: speed.title + " against score lost", subtitle: v.subtitle(),
		notes: slices.Concat([]string{best, "Labels give percentageOfNodesToScore.", lostNote}, t.speed.notes(),
			thinned(percentages, t.speed.x), thinned(sizes, t.speed.across), v.leftOut()),
		legend: t.speed.legend(), chart: t.draw,
	}, len(t.speed.lines) > 0
}

func (t tradeOff) draw(canvas draw.Canvas) {
	most := 0.0
	for _, s := range t.lost.lines {
		for _, d := range s.dots {
			most = max(most, d.value)
		}
	}
	// Room on the left holds the labels of the points that lose nothing.
	const left, right = 0.1, 0.02
	losses := linearScale(1.08*most, 7, t.lost.metric.tick)
	place := func(lost float64) float64 { return left + (1-left-right)*losses.place(lost) }
	axes := panel{xLabel: t.lost.metric.axis, xTicks: losses.placedTicks(), yLabel: t.speed.metric.axis, y: t.speed.scale()}
	for i, tick := range losses.ticks {
		axes.xTicks[i].Value = place(tick.Value)
	}
	inside := axes.draw(canvas)
	at := func(line, dot int) vg.Point {
		return inside.at(place(t.lost.lines[line].dots[dot].value), t.speed.lines[line].dots[dot].value)
	}

	labels := labeller{area: inside.Rectangle}
	xs := make([][]vg.Length, len(t.speed.lines))
	for i, l := range t.speed.lines {
		xs[i] = make([]vg.Length, len(l.dots))
		for j, d := range l.dots {
			if d.measured {
				xs[i][j] = at(i, j).X
				labels.add(at(i, j), t.speed.x.label(t.speed.x.values[j]))
			}
		}
		// In the order of nodes sought, the default has its place among the percentages.
		var path strokes
		for _, j := range bySought(l.dots) {
			path.lineTo(at(i, j))
		}
		inside.StrokeLines(l.pen.line(), path.parts...)
		labels.lines = append(labels.lines, path.parts...)
	}
	for i, l := range t.speed.lines {
		t.speed.drawDots(inside, l, xs[i], 0)
	}
	labels.write(inside.Canvas)
}

// bySought returns the places of the dots that have a figure.
func bySought(dots []dot) (places []int) {
	for i, d := range dots {
		if d.measured && d.value != result.Never {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return dots[a].sought - dots[b].sought })
	return places
}
