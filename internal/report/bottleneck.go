package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/answers/bottleneck"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

// judged is a setting with the repeat that stands for its most frequent limit.
type judged struct {
	result.Setting
	cell    result.Cell
	repeats int
	use     bottleneck.Use
}

func bottleneckTables(settings []result.Setting) (tables []block.Table) {
	var rows []judged
	for _, s := range settings {
		if b, repeats := s.Bottleneck(); b != nil {
			cell := s.Valid[slices.IndexFunc(s.Valid, func(c result.Cell) bool { return c.Bottleneck == b })]
			rows = append(rows, judged{s, cell, repeats, bottleneck.UseOf(cell)})
		}
	}
	if len(rows) == 0 {
		return nil
	}
	names := varyingColumns(rows)
	tables = append(tables, block.Tabulate("Bottleneck", bottleneckCaption(rows), slices.Concat(names, limitColumns()), rows))
	if slices.ContainsFunc(rows, func(r judged) bool { return r.Counters() != result.Counters{} }) {
		const caption = "API items count each binding or event of a batch as a request. Items, writes and bytes hold still under load; requests and transactions fall as batches fill."
		tables = append(tables, block.Tabulate("Work per pod bound", caption, slices.Concat(names, counterColumns()), rows))
	}
	return tables
}

// varyingColumns name the scheduler, and whatever else tells the rows apart.
func varyingColumns(rows []judged) []block.Column[judged] {
	return append([]block.Column[judged]{block.Words("scheduler", func(r judged) string { return human.Scheduler(r.Point) })},
		slices.DeleteFunc([]block.Column[judged]{
			block.Figures("rate", func(r judged) string { return r.Rate.String() }),
			block.Figures("nodes", func(r judged) string { return human.Count(r.Nodes) }),
			block.Figures("to score", func(r judged) string { return human.Percentage(r.Percentage) }),
		}, func(c block.Column[judged]) bool {
			return !slices.ContainsFunc(rows, func(r judged) bool { return c.Text(r) != c.Text(rows[0]) })
		})...)
}

func limitColumns() []block.Column[judged] {
	share := func(name string, of func(bottleneck.Use) *float64) block.Column[judged] {
		return block.Figures(name, func(r judged) string {
			if of(r.use) == nil {
				return absent
			}
			return fmt.Sprintf("%.0f%%", 100**of(r.use))
		})
	}
	return []block.Column[judged]{
		block.Words("limited by", func(r judged) string {
			if r.repeats < len(r.Valid) {
				return fmt.Sprintf("%s (%d of %d)", r.cell.Bottleneck.Limit.Label(), r.repeats, len(r.Valid))
			}
			return r.cell.Bottleneck.Limit.Label()
		}),
		block.Words("longest wait", func(r judged) string {
			if r.use.Leg == "" {
				return absent
			}
			return human.Latency(r.use.LegMs) + " " + r.use.Leg
		}),
		share("cycles", func(u bottleneck.Use) *float64 { return u.Cycles }),
		share("etcd", func(u bottleneck.Use) *float64 { return u.Etcd }),
		share("CPU", func(u bottleneck.Use) *float64 { return u.Machine }),
	}
}

// bottleneckCaption quotes the evidence once for each limit.
func bottleneckCaption(rows []judged) string {
	parts := []string{"Cycles, etcd and CPU are the share of the time that each was busy, in one repeat."}
	quoted := map[result.Limit]bool{}
	for i, r := range rows {
		switch b := r.cell.Bottleneck; {
		case len(rows) == 1:
			parts = append(parts, b.Evidence)
		case !quoted[b.Limit]:
			quoted[b.Limit] = true
			parts = append(parts, fmt.Sprintf("Row %d (%s): %s", i+1, b.Limit.Label(), b.Evidence))
		}
	}
	return human.Clean(strings.Join(parts, " "))
}

func counterColumns() []block.Column[judged] {
	perPod := func(name string, of func(result.Counters) *int64) block.Column[judged] {
		return block.Figures(name, func(r judged) string {
			each, known := r.Pods.PerBound(of(r.Counters()))
			if !known {
				return absent
			}
			return human.Figure(each)
		})
	}
	return []block.Column[judged]{
		perPod("API items", func(c result.Counters) *int64 { return c.APIItems }),
		perPod("requests", func(c result.Counters) *int64 { return c.APIRequests }),
		perPod("etcd writes", func(c result.Counters) *int64 { return c.EtcdWrites }),
		perPod("bytes", func(c result.Counters) *int64 { return c.EtcdBytes }),
		perPod("transactions", func(c result.Counters) *int64 { return c.EtcdTransactions }),
	}
}
