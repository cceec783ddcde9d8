package report

import (
	"cmp"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

func autoscalingOf(m *result.Moving) *result.Autoscaling {
	return cmp.Or(m.Autoscaling, &result.Autoscaling{})
}

func (cells movingCells) pools() block.Table {
	type row = result.ScaledPool
	return tabulateLabelled("Autoscaled pools", "", rowsOf(cells, func(m *result.Moving) []row { return autoscalingOf(m).Pools }),
		block.Words("pool", func(p row) string { return p.Name }),
		block.Figures("limits", func(p row) string { return human.Span(human.Count(p.Min), human.Count(p.Max)) }),
		block.Figures("nodes", func(p row) string { return human.Count(p.Start) + " → " + human.Count(p.End) }),
		block.Figures("added", func(p row) string { return human.Count(p.Added) }),
		block.Figures("removed", func(p row) string { return human.Count(p.Removed) }))
}

func (cells movingCells) notGrown() block.Table {
	type row = result.NotGrown
	return tabulateLabelled("Why the autoscaler did not grow", "Pods that got no new node: the most at once, and those left at the end. The pool is the one that came nearest to taking them.",
		rowsOf(cells, func(m *result.Moving) []row { return autoscalingOf(m).NotGrown }),
		block.Words("workload", func(n row) string { return n.Workload }),
		block.Figures("pods", func(n row) string { return human.Count(n.Peak) }),
		block.Figures("left", func(n row) string { return human.Count(n.Pods) }),
		block.Words("cause", func(n row) string { return n.Cause.Words() }),
		block.Words("pool", func(n row) string { return n.Pool }),
		block.Words("detail", func(n row) string { return n.Detail }))
}

func (cells movingCells) kept() block.Table {
	type row = result.KeptNodes
	return tabulateLabelled("Why under-used nodes stayed", "", rowsOf(cells, func(m *result.Moving) []row { return autoscalingOf(m).Kept }),
		block.Words("pool", func(k row) string { return k.Pool }),
		block.Figures("nodes", func(k row) string { return human.Count(k.Nodes) }),
		block.Words("cause", func(k row) string { return k.Cause.Words() }))
}

func (cells movingCells) spreads() block.Table {
	type row = result.Spread
	return tabulateLabelled("Spread", "Skew is the pods in the fullest domain less those in the emptiest. Evictions are the descheduler's.",
		rowsOf(cells, (*result.Moving).MostSkewed),
		block.Words("workload", func(s row) string { return s.Workload }),
		block.Words("topology key", func(s row) string { return s.TopologyKey }),
		block.Figures("maxSkew", func(s row) string {
			if s.Hard {
				return human.Count(s.MaxSkew)
			}
			return human.Count(s.MaxSkew) + ", soft"
		}),
		block.Figures("peak", func(s row) string { return human.Count(s.Peak) }),
		block.Figures("at the end", func(s row) string { return human.Count(s.End) }),
		block.Figures("over it for", func(s row) string { return human.Seconds(s.SecondsOver) }),
		block.Figures("evictions", func(s row) string { return unlessZero(s.Evictions) }))
}
