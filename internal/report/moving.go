package report

import (
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// movingCells are the valid cells in which the cluster changed. Each keeps its own rows, since a mean would hide the worst.
type movingCells []labelled[*result.Moving]

func movingCellsOf(settings []result.Setting) (cells movingCells) {
	var points []sweep.Point
	for _, s := range settings {
		for _, cell := range s.Valid {
			if cell.Moving.Eventful() {
				points, cells = append(points, cell.Point), append(cells, labelled[*result.Moving]{row: cell.Moving})
			}
		}
	}
	for i, label := range labelsOf(points) {
		cells[i].label = label
	}
	return cells
}

func rowsOf[T any](cells movingCells, pick func(*result.Moving) []T) (rows []labelled[T]) {
	for _, cell := range cells {
		for _, row := range pick(cell.row) {
			rows = append(rows, labelled[T]{cell.label, row})
		}
	}
	return rows
}

func movingTables(settings []result.Setting) []block.Table {
	cells := movingCellsOf(settings)
	return withRows([]block.Table{
		cells.availability(), cells.rescheduling(), cells.drains(), cells.notGrown(), cells.pools(), cells.kept(), cells.spreads(), cells.costs(), cells.pending(), cells.happenings(),
	})
}

func unlessZero(n int) string {
	if n == 0 {
		return ""
	}
	return human.Count(n)
}

func (cells movingCells) availability() block.Table {
	type row = result.Availability
	return tabulateLabelled("Availability", "A pod is available while it and its node are ready. A Deployment is short while it has fewer than it wants.",
		rowsOf(cells, (*result.Moving).LeastAvailable),
		block.Words("Deployment", func(a row) string { return a.Name }),
		block.Figures("lowest", func(a row) string { return human.Share(a.Lowest.Share()) }),
		block.Figures("pods", func(a row) string { return human.Count(a.Lowest.Available) + " of " + human.Count(a.Lowest.Wanted) }),
		block.Figures("at", func(a row) string {
			if a.Lowest.Share() == 1 {
				return absent
			}
			return human.Seconds(a.Lowest.At)
		}),
		block.Figures("short for", func(a row) string { return human.Seconds(a.ShortSeconds) }))
}

func (cells movingCells) rescheduling() block.Table {
	type row = *result.Rescheduling
	after := func(name string, of func(row) *result.Latency, pick func(*result.Latency) float64) block.Column[row] {
		return block.Figures(name, func(r row) string {
			if of(r) == nil {
				return absent
			}
			return human.Latency(pick(of(r)))
		})
	}
	bound, ready := func(r row) *result.Latency { return r.BoundMs }, func(r row) *result.Latency { return r.ReadyMs }
	longest := func(l *result.Latency) float64 { return l.Max }
	return tabulateLabelled("Time to reschedule", "From the loss of a Deployment's pod until its replacement was bound, and ready. Recovered pods needed none.",
		rowsOf(cells, func(m *result.Moving) []row {
			return slices.DeleteFunc([]row{m.Rescheduling}, func(r row) bool { return r == nil })
		}),
		block.Figures("pods lost", func(r row) string { return human.Count(r.Lost) }),
		block.Figures("replaced", func(r row) string { return human.Count(r.Replaced) }),
		block.Figures("recovered", func(r row) string { return unlessZero(r.Recovered) }),
		block.Figures("never replaced", func(r row) string { return unlessZero(r.NeverReplaced) }),
		after("bound p50", bound, func(l *result.Latency) float64 { return l.P50 }), after("bound max", bound, longest), after("ready max", ready, longest))
}

func (cells movingCells) drains() block.Table {
	type row = result.BlockedDrain
	return tabulateLabelled("Blocked drains", "Drains that a disruption budget held up, or whose pods did not stop in time.",
		rowsOf(cells, func(m *result.Moving) []row { return m.BlockedDrains }),
		block.Words("node", func(d row) string { return d.Node }),
		block.Words("budget", func(d row) string { return d.Budget }),
		block.Figures("at", func(d row) string { return human.Seconds(d.Start) }),
		block.Figures("held for", func(d row) string { return human.Seconds(d.Seconds) }),
		block.Words("outcome", func(d row) string {
			if d.GaveUp {
				return "given up, with " + human.Plural(d.PodsLeft, "pod") + " left"
			}
			return "drained"
		}))
}

func (cells movingCells) costs() block.Table {
	type row = *result.Moving
	return tabulateLabelled("Nodes and waiting", "Node-hours count every node from the start of its boot. Time Pending adds up what all pods spent without a node.", cells,
		block.Figures("over", func(m row) string { return human.Seconds(m.Seconds) }),
		block.Figures("nodes", func(m row) string {
			if len(m.Nodes) == 0 {
				return absent
			}
			return human.Count(m.Nodes[0].Nodes) + " → " + human.Count(m.Nodes[len(m.Nodes)-1].Nodes)
		}),
		block.Figures("node-hours", func(m row) string { return human.Figure(m.NodeHours) }),
		block.Figures("time Pending", func(m row) string { return human.Seconds(m.PendingSeconds) }),
		block.Figures("pods lost for good", func(m row) string { return unlessZero(m.Unreplaced) }))
}

func (cells movingCells) pending() block.Table {
	type row = result.PendingTime
	const mostPerCell = 5
	return tabulateLabelled("Time Pending", "The workloads that spent most time without a node.",
		rowsOf(cells, func(m *result.Moving) []row { return m.PendingBy[:min(len(m.PendingBy), mostPerCell)] }),
		block.Words("workload", func(p row) string { return p.Workload }),
		block.Figures("pods", func(p row) string { return human.Count(p.Pods) }),
		block.Figures("in all", func(p row) string { return human.Seconds(p.Seconds) }),
		block.Figures("longest", func(p row) string { return human.Latency(1000 * p.LongestSeconds) }),
		block.Figures("still Pending", func(p row) string { return unlessZero(p.Still) }))
}

// happenings are listed for a run of one cell, as those of several would mostly repeat each other.
func (cells movingCells) happenings() block.Table {
	type row = result.Happening
	if len(cells) != 1 {
		return block.Table{}
	}
	caption := "Times run from the first measured arrival."
	if more := cells[0].row.Unlisted; more > 0 {
		caption += " " + human.Count(more) + " more went unrecorded."
	}
	return tabulateLabelled("What happened", caption,
		rowsOf(cells, func(m *result.Moving) []row {
			return slices.DeleteFunc(slices.Clone(m.Happenings), func(h row) bool { return h.By == "prepare" })
		}),
		block.Figures("at", func(h row) string { return human.Seconds(h.Start) }),
		block.Figures("lasted", func(h row) string { return human.Seconds(h.End - h.Start) }),
		block.Words("by", func(h row) string { return h.By }),
		block.Words("what", func(h row) string { return h.Label }),
		block.Figures("pods", func(h row) string { return unlessZero(h.Pods) }))
}

func movingNotes(s result.Setting) (notes []string) {
	changed, others := false, 0
	for _, cell := range s.Valid {
		if cell.Moving != nil {
			changed, others = changed || cell.Moving.Eventful(), others+cell.Moving.OtherPods
		}
	}
	if changed {
		notes = append(notes, "The cluster changed during the cell: nodes is the size that it began with, and the figures include any wait for room.")
	}
	if others > 0 {
		notes = append(notes, "Also bound, and not the storm's: "+human.Plural(others, "pod")+". Pods/s leaves them out, while CPU and counters per pod include their work.")
	}
	return notes
}
