package plots

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Figure is a finished plot.
type Figure struct {
	// Name is a file name without its extension. It depends on the plan, not on the figures measured.
	Name                   string
	Title, Subtitle, Notes string
	SVG, PNG               []byte
	Inline                 Inline
	// Slight figures show one value, which a table says as well.
	Slight bool
}

// Kind is the part of a report that a figure belongs in.
type Kind int

// The kinds of figures.
const (
	Headline Kind = iota
	HeatMap
	Stages
	Timeline
	Moving
	Traffic
)

// Measure is what the figure shows, such as throughput. Figures of one measure differ in axis or setting.
func (f Figure) Measure() string {
	measure, _, _ := strings.Cut(f.Name, "-")
	return measure
}

// Kind follows from the name.
func (f Figure) Kind() Kind {
	if strings.HasPrefix(f.Name, f.Measure()+"-heat-map") {
		return HeatMap
	}
	return map[string]Kind{"stages": Stages, "timeline": Timeline, "availability": Moving, "cluster": Moving, "skew": Moving, "traffic": Traffic}[f.Measure()]
}

var figureFile = regexp.MustCompile(`^((throughput|p99|conflicts|violations)-by-(percentage|nodes|scheduler|workers|cause)|(throughput|p99)-heat-map|latency-by-percentile|stages|timeline|availability|cluster|skew|traffic|quality|comparison|capacity)(-.+)?\.(svg|png)$`)

// IsFigureFile reports whether Draw can produce a figure with this file name.
func IsFigureFile(name string) bool { return figureFile.MatchString(name) }

// Draw returns every figure that the settings' valid cells support, most telling first.
func Draw(run result.Run, settings []result.Setting) ([]Figure, error) {
	slides := choose(run, settings)
	figures := make([]Figure, len(slides))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range slides {
		group.Go(func() (err error) {
			if figures[i], err = s.render(); err != nil {
				return fmt.Errorf("drawing %s: %w", s.name, err)
			}
			return nil
		})
	}
	return figures, group.Wait()
}

// deck collects the slides of a run.
type deck struct {
	all                view
	percentages, sizes dimension
	// variants and fixedRates are those planned.
	variants   []sweep.Point
	fixedRates []sweep.Rate
	slides     []slide
}

func choose(run result.Run, settings []result.Setting) []slide {
	rates := distinct(run.Planned, func(p sweep.Point) sweep.Rate { return p.Rate })
	slices.Sort(rates)
	d := deck{
		all: view{run: run, settings: settings}, percentages: percentages(run.Planned), sizes: sizes(run.Planned),
		variants:   distinct(run.Planned, sweep.Point.Variant),
		fixedRates: where(rates, func(r sweep.Rate) bool { return r != sweep.Max }),
	}
	if run.Comparison != nil || run.Capacity != nil {
		d.addComparison()
		d.addCapacity()
		return d.slides
	}
	for _, rate := range rates {
		for _, v := range d.perVariant(rate, len(rates) > 1) {
			d.addMoving(v)
		}
	}
	d.add(trafficSlide(d.all))
	d.addConflicts()
	for _, rate := range d.throughputRates() {
		d.addSweeps(throughput(rate), rate, len(rates) > 1 && rate != sweep.Max)
	}
	for _, rate := range d.fixedRates {
		d.addSweeps(p99, rate, len(d.fixedRates) > 1)
	}
	d.addQuality()
	for _, rate := range d.fixedRates {
		for _, v := range d.perVariant(rate, len(d.fixedRates) > 1) {
			d.addPercentiles(v)
			d.addStages(v)
			d.addTimeline(v)
		}
	}
	for _, v := range d.perVariant(sweep.Max, true) {
		if len(d.fixedRates) == 0 {
			d.addStages(v)
		}
		d.addTimeline(v)
	}
	for i := range d.slides {
		d.slides[i].caveats = runCaveats(run, settings)
	}
	return d.slides
}

// throughputRates prefers max, the only rate that does not cap the answer.
func (d *deck) throughputRates() []sweep.Rate {
	if slices.ContainsFunc(d.all.measured(), func(s result.Setting) bool { return s.Rate == sweep.Max }) {
		return []sweep.Rate{sweep.Max}
	}
	return d.fixedRates
}

func (d *deck) add(s slide, hasData bool) {
	if hasData {
		d.slides = append(d.slides, s)
	}
}

func (d *deck) addSweeps(m metric, rate sweep.Rate, nameRate bool) {
	// Among many variants, the figures by workers show all and this one could not.
	severalWorkers := slices.ContainsFunc(d.variants, func(p sweep.Point) bool { return p.Workers > 1 })
	if len(d.variants) > 1 && (len(d.variants) <= mostColumns || !severalWorkers) {
		d.add(sweepSlide(atRate(d.all, rate, nameRate).largest(), m, schedulers(d.variants), d.percentages))
	}
	for _, v := range d.perVariant(rate, nameRate) {
		// An axis with one value gets a figure only if nothing else shows its dot.
		if d.percentages.varies() || !d.sizes.varies() && len(d.variants) == 1 {
			d.add(sweepSlide(v, m, d.percentages, d.sizes))
		}
		if d.sizes.varies() {
			d.add(sweepSlide(v, m, d.sizes, d.percentages))
		}
		if d.percentages.varies() && d.sizes.varies() {
			d.add(heatMapSlide(v, m, d.percentages, d.sizes))
		}
	}
}

func (d *deck) addPercentiles(v view) {
	if d.percentages.varies() || !d.sizes.varies() {
		d.add(percentileSlide(v.largest(), d.percentages))
		return
	}
	everySetting := func(result.Setting) bool { return true }
	d.add(percentileSlide(v.narrow(human.Scoring(d.percentages.values[0]), "", everySetting), d.sizes))
}

func (d *deck) addStages(v view) {
	if len(v.settings) > 0 && !d.outnumbered(v.settings[0].Variant()) {
		d.add(stagesSlide(v))
	}
}

// addTimeline takes the largest cluster at the default percentage, or else at the lowest.
func (d *deck) addTimeline(v view) {
	if settings := v.largest().measured(); len(settings) > 0 && !d.outnumbered(settings[0].Variant()) {
		d.add(timelineSlide(v, settings[0]))
	}
}

// outnumbered says that there are too many variants for a timeline each, and this one also ran with more workers.
func (d *deck) outnumbered(variant sweep.Point) bool {
	return len(d.variants) > mostColumns && slices.ContainsFunc(d.variants, func(other sweep.Point) bool {
		return rival(other) == rival(variant) && other.Workers > variant.Workers
	})
}

// perVariant returns a view for each variant.
func (d *deck) perVariant(rate sweep.Rate, nameRate bool) []view {
	var views []view
	for _, variant := range d.variants {
		suffix := ""
		if len(distinct(d.variants, func(p sweep.Point) string { return p.Scheduler })) > 1 {
			suffix += "-" + variant.Scheduler
		}
		if len(distinct(d.variants, func(p sweep.Point) string { return p.Config })) > 1 {
			suffix += "-" + variant.Config
		}
		if len(distinct(d.variants, func(p sweep.Point) int { return p.Workers })) > 1 {
			suffix += fmt.Sprintf("-w%d", variant.Workers)
		}
		if len(distinct(d.variants, sweep.Point.ConditionsSlug)) > 1 {
			suffix += variant.ConditionsSlug()
		}
		// The conditions are a fact of their own, so that shortening a long name does not lose them.
		who := sweep.Point{Scheduler: variant.Scheduler, Config: variant.Config, Workers: variant.Workers}
		v := d.all.narrow(human.Scheduler(who), suffix, func(s result.Setting) bool { return s.Variant() == variant })
		if conditions := variant.Conditions(); conditions != nil {
			v.facts = append(v.facts, strings.Join(conditions, ", "))
		}
		views = append(views, atRate(v, rate, nameRate))
	}
	return views
}

func atRate(v view, rate sweep.Rate, nameRate bool) view {
	suffix := ""
	if nameRate {
		suffix = "-r" + rate.String()
	}
	return v.narrow(human.Rate(rate), suffix, func(s result.Setting) bool { return s.Rate == rate })
}
