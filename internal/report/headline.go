package report

import (
	"cmp"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/page"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// headlineTiles has a figure for each scheduler and rate, on its largest cluster: throughput at rate max, and otherwise p99.
func headlineTiles(settings []result.Setting) []page.Tile {
	const mostTiles = 6
	var tiles []page.Tile
	for _, group := range tableGroups(settings) {
		group = slices.DeleteFunc(slices.Clone(group), func(s result.Setting) bool { return len(s.Valid) == 0 })
		if len(group) > 0 {
			largest := group[len(group)-1].Nodes
			tiles = append(tiles, tileOf(slices.DeleteFunc(group, func(s result.Setting) bool { return s.Nodes < largest })))
		}
	}
	if more := len(tiles) - mostTiles + 1; more > 1 {
		tiles = append(tiles[:mostTiles-1], page.Tile{Label: "Other schedulers, conditions and rates", Value: human.Count(more) + " more", Detail: "See the plots and tables."})
	}
	return tiles
}

// tileOf spans settings that differ only in percentage.
func tileOf(settings []result.Setting) page.Tile {
	first := settings[0]
	prefix, unit, format, value := "", " pods/s", human.Figure, func(s result.Setting) float64 { return s.PodsPerSecond }
	timed := first.Rate != sweep.Max && !slices.ContainsFunc(settings, func(s result.Setting) bool { return s.LatencyMs == nil })
	if timed {
		prefix, unit, format, value = "p99 ", "", human.Latency, func(s result.Setting) float64 { return s.LatencyMs.P99 }
	}
	byValue := func(a, b result.Setting) int { return cmp.Compare(value(a), value(b)) }
	low, high := slices.MinFunc(settings, byValue), slices.MaxFunc(settings, byValue)
	detail := human.Plural(first.Nodes, "node") + ", nodes to score: " + human.Percentage(low.Percentage) + "."
	switch {
	case len(settings) > 1 && value(low) == value(high):
		detail = human.Plural(first.Nodes, "node") + ", at each percentage."
	case len(settings) > 1:
		detail = human.Plural(first.Nodes, "node") + ". Nodes to score: " + human.Percentage(low.Percentage) + " for the lowest, " + human.Percentage(high.Percentage) + " for the highest."
	case timed:
		detail += " p50 " + human.Latency(first.LatencyMs.P50) + ", " + human.Figure(first.PodsPerSecond) + " pods/s bound."
	}
	if overloaded(high) {
		detail += " Saturated: this measures the backlog."
	}
	if timed && value(high) == result.Never {
		detail += " Never: over 1% of the pods were not bound."
	}
	return page.Tile{
		Label: human.Scheduler(first.Point) + " at " + human.Rate(first.Rate),
		Value: prefix + human.Span(format(value(low)), format(value(high))) + unit, Detail: detail,
	}
}
