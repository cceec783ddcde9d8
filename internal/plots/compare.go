package plots

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/podstorm/podstorm/internal/answers/compare"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

// mostChecksDrawn bounds the time that drawing takes out of a comparison's budget.
const mostChecksDrawn = 4

var verdictTitles = map[compare.Verdict]string{compare.Pass: "passed", compare.Regression: "regression", compare.Inconclusive: "undecided"}

// addComparison shows how the checks' intervals closed in, those that did not pass first.
func (d *deck) addComparison() {
	if d.all.run.Comparison == nil {
		return
	}
	folder := &result.Folder{Run: d.all.run}
	for _, s := range d.all.settings {
		folder.Cells = slices.Concat(folder.Cells, s.Valid, s.Invalid)
	}
	r, err := compare.Paired(folder)
	if err != nil {
		return // The answer says why.
	}
	for _, verdict := range []compare.Verdict{compare.Regression, compare.Inconclusive, compare.Pass} {
		for i, c := range r.Checks {
			if c.Verdict != verdict || len(c.BaseValues) == 0 || len(d.slides) == mostChecksDrawn {
				continue
			}
			v := d.all
			if len(r.Checks) > 1 {
				v.suffix = fmt.Sprintf("-%d", i+1)
			}
			d.add(comparisonSlide(v, r, c), true)
		}
	}
}

func comparisonSlide(v view, r compare.Result, c compare.Check) slide {
	chart := pairsChart{steps: r.Steps(c), limit: r.Limit(c)}
	v.facts = strings.Split(human.Clean(c.Label()), ", ")
	worse := map[bool]string{true: "Below", false: "Above"}[c.Metric.HigherIsBetter]
	return slide{
		name: v.fileName("comparison"), title: fmt.Sprintf("Change in %s: %s", c.Metric.Label, verdictTitles[c.Verdict]), subtitle: v.subtitle(),
		notes: []string{worse + " the tolerance is a regression. A check is decided once its interval lies on one side.",
			human.Clean(fmt.Sprintf("Base: %s. New: %s.", r.Base, r.New))},
		legend: legend{series: []entry{
			{"one pair", func(c draw.Canvas, at vg.Point) { keyPen.mark(c, at, pairRadius, false) }},
			lineEntry("estimate", pens[0].line()),
			{"interval", func(c draw.Canvas, at vg.Point) {
				fill(c, pens[0].tint(), at.X-sampleWidth/2, at.Y-7, at.X+sampleWidth/2, at.Y+7)
			}},
			lineEntry("tolerance", dashed(pens[1].line())),
		}},
		chart: chart.draw,
	}
}

const pairRadius vg.Length = 3.5

// pairsChart has a column for each pair.
type pairsChart struct {
	steps []compare.Step
	limit float64
}

// scale holds no change, the tolerance, every pair and a last interval of a like size. Earlier ones are cut off.
func (p pairsChart) scale() scale {
	low, high := min(0, 1.5*p.limit), max(0, 1.5*p.limit)
	for _, step := range p.steps {
		low, high = min(low, step.Pair), max(high, step.Pair)
	}
	if last := p.steps[len(p.steps)-1].Change; last.High-last.Low < 3*(high-low) {
		low, high = min(low, last.Low), max(high, last.High)
	}
	step, room := roundStep((high-low)/6), (high-low)/30
	var values []float64
	for i := math.Floor((low - room) / step); i <= math.Ceil((high+room)/step); i++ {
		values = append(values, i*step)
	}
	return scale{ticks: labelled(values, func(v float64) string {
		if v > 0 {
			return "+" + human.Exact(100*v) + "%"
		}
		return human.Exact(100*v) + "%"
	})}
}

func (p pairsChart) draw(c draw.Canvas) {
	n, y := float64(len(p.steps)), p.scale()
	var ticks []plot.Tick
	for every, pair := max(1, roundStep(n/8)), 1.0; pair <= n; pair++ {
		if math.Mod(pair, every) == 0 {
			ticks = append(ticks, plot.Tick{Value: (pair - 0.5) / n, Label: human.Exact(pair)})
		}
	}
	a := panel{xLabel: "Pairs run", yLabel: "New against base", xTicks: ticks, y: y}.draw(c)
	at := func(pairs, change float64) vg.Point {
		return a.at(pairs/n, min(max(change, y.ticks[0].Value), y.ticks[len(y.ticks)-1].Value))
	}
	var top, bottom, estimate []vg.Point
	for i, step := range p.steps {
		left := float64(i)
		top = append(top, at(left, step.Change.High), at(left+1, step.Change.High))
		bottom = append(bottom, at(left, step.Change.Low), at(left+1, step.Change.Low))
		estimate = append(estimate, at(left+0.5, step.Change.Estimate))
	}
	slices.Reverse(bottom)
	a.FillPolygon(pens[0].tint(), append(top, bottom...))
	a.StrokeLines(draw.LineStyle{Color: rule, Width: 1.25}, []vg.Point{at(0, 0), at(n, 0)})
	a.StrokeLines(dashed(pens[1].line()), []vg.Point{at(0, p.limit), at(n, p.limit)})
	a.StrokeLines(pens[0].line(), estimate)
	for i, step := range p.steps {
		keyPen.mark(a.Canvas, at(float64(i)+0.5, step.Pair), pairRadius, false)
	}
}
