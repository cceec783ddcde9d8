package bench

import (
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"text/tabwriter"
)

var rounds = flag.Int("rounds", 3, "how often to measure each pair")

// target bounds a ratio. The zero value takes any.
type target struct{ least, most float64 }

func (t target) String() string {
	switch {
	case t == target{}:
		return ""
	case t.most == 0:
		return fmt.Sprintf("at least %v", t.least)
	case t.least == 0:
		return fmt.Sprintf("at most %v", t.most)
	}
	return fmt.Sprintf("%v to %v", t.least, t.most)
}

func (t target) metBy(ratio float64) bool {
	return t == target{} || ratio >= t.least && (t.most == 0 || ratio <= t.most)
}

// row is a pair of figures from each round. Only those of one round are divided, since a machine's speed drifts.
type row struct {
	name                  string
	target                target
	first, second, ratios []float64
}

type table struct{ rows []*row }

func (t *table) add(name string, first, second float64, want target) {
	i := slices.IndexFunc(t.rows, func(r *row) bool { return r.name == name })
	if i < 0 {
		i, t.rows = len(t.rows), append(t.rows, &row{name: name, target: want})
	}
	r := t.rows[i]
	r.first, r.second, r.ratios = append(r.first, first), append(r.second, second), append(r.ratios, first/second)
}

// note shows a figure as it comes, since a round takes minutes.
func (t *table) note(name string, first, second float64, want target) {
	t.add(name, first, second, want)
	fmt.Fprintf(os.Stderr, "  %s: %s and %s\n", name, figure(first), figure(second))
}

// write returns the rows whose median ratio misses its target.
func (t *table) write(to io.Writer) (missed []string) {
	w := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "\nA / B\tA\tB\tratio\trange\ttarget\t")
	for _, r := range t.rows {
		ratio, verdict := median(r.ratios), ""
		if !r.target.metBy(ratio) {
			verdict, missed = "MISSED", append(missed, r.name)
		}
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s-%s\t%v\t%s\n", r.name, figure(median(r.first)), figure(median(r.second)),
			figure(ratio), figure(slices.Min(r.ratios)), figure(slices.Max(r.ratios)), r.target, verdict)
	}
	_ = w.Flush() // It fails only if nobody is reading.
	return missed
}

func (t *table) judge(b *testing.B) {
	b.ReportMetric(0, "ns/op")
	if missed := t.write(os.Stdout); missed != nil {
		b.Errorf("missed: %s", strings.Join(missed, "; "))
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func figure(value float64) string {
	if math.Abs(value) >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%#.3g", value)
}

func TestATableJudgesTheMedianOfPairedRatios(t *testing.T) {
	var figures table
	// The ratio of the medians would be 30.
	for _, round := range [][2]float64{{100, 5}, {300, 10}, {400, 20}} {
		figures.add("too slow", round[0], round[1], target{least: 25})
		figures.add("too dear", round[0], round[1], target{most: 19})
		figures.add("within", round[0], round[1], target{20, 21})
		figures.add("unknown", 0, 0, target{most: 1})
	}
	if missed := figures.write(io.Discard); !slices.Equal(missed, []string{"too slow", "too dear", "unknown"}) {
		t.Errorf("missed %q", missed)
	}
}
