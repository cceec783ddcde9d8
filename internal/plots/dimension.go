package plots

import (
	"math"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/sweep"
)

// dimension is an axis of the sweep, to spread along x or to give a line per value.
type dimension struct {
	// slug names it in files, noun in titles, heading in a legend and caption under an axis.
	slug, noun, heading, caption string
	// unit follows a label that stands without its heading.
	unit string
	// values are those planned, in order.
	values []int
	of     func(sweep.Point) int
	label  func(value int) string
	// ordered says that the values above 0 are quantities, which a line may join.
	ordered bool
}

func percentages(planned []sweep.Point) dimension {
	d := dimension{
		slug: "percentage", noun: "percentageOfNodesToScore", heading: "Nodes to score", caption: "percentageOfNodesToScore",
		of: func(p sweep.Point) int { return p.Percentage }, label: human.Percentage, ordered: true,
	}
	return d.over(planned)
}

func sizes(planned []sweep.Point) dimension {
	d := dimension{
		slug: "nodes", noun: "cluster size", heading: "Nodes in cluster", caption: "Nodes in cluster", unit: " nodes",
		of: func(p sweep.Point) int { return p.Nodes }, label: human.Count[int], ordered: true,
	}
	return d.over(planned)
}

// schedulers numbers the variants, each a scheduler with a configuration, a count of workers and its conditions.
func schedulers(variants []sweep.Point) dimension {
	d := dimension{
		slug: "scheduler", noun: "scheduler",
		of:    func(p sweep.Point) int { return slices.Index(variants, p.Variant()) },
		label: func(i int) string { return human.Scheduler(variants[i]) },
	}
	return d.over(variants)
}

func (d dimension) over(points []sweep.Point) dimension {
	d.values = distinct(points, d.of)
	slices.Sort(d.values)
	return d
}

func (d dimension) varies() bool { return len(d.values) > 1 }

func (d dimension) hasDefault() bool { return d.ordered && d.values[0] == 0 }

// apart reports whether a line must stay clear of a value. The adaptive
// default is stored as 0, but lies nowhere on the scale of percentages.
func (d dimension) apart(value int) bool { return !d.ordered || value == 0 }

// quantities counts the values that a line may join. They are the last ones.
func (d dimension) quantities() int {
	return len(where(d.values, func(v int) bool { return !d.apart(v) }))
}

// places spreads the values from 0 to 1: logarithmically if that leaves room
// for their labels, and otherwise evenly. The caption says which.
func (d dimension) places() (places []float64, caption string) {
	const roomForLabel = 0.09
	first, last := len(d.values)-d.quantities(), len(d.values)-1
	edge := 0.5 / float64(len(d.values))
	if first < last {
		edge = min(edge, 0.1)
	}
	for i := range d.values {
		places = append(places, edge+(1-2*edge)*float64(i)/float64(max(1, last)))
	}
	if d.quantities() < 3 {
		return places, d.caption
	}
	spread := slices.Clone(places)
	for i := first + 1; i <= last; i++ {
		share := math.Log(float64(d.values[i])/float64(d.values[first])) / math.Log(float64(d.values[last])/float64(d.values[first]))
		spread[i] = places[first] + share*(places[last]-places[first])
		if spread[i]-spread[i-1] < roomForLabel {
			return places, d.caption + " (not to scale)"
		}
	}
	return spread, d.caption + " (log scale)"
}

// thin keeps at most n items, evenly spread, with the first and the last.
func thin[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	kept := make([]T, n)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(n-1)]
	}
	return kept
}

// distinct returns the keys of items, in order of first appearance.
func distinct[T any, K comparable](items []T, key func(T) K) []K {
	var keys []K
	for _, item := range items {
		if k := key(item); !slices.Contains(keys, k) {
			keys = append(keys, k)
		}
	}
	return keys
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
