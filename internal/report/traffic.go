package report

import (
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// trafficTables has the paths of each setting's calls, the latency that they would add, and the costs behind that.
func trafficTables(settings []result.Setting) []block.Table {
	var points []sweep.Point
	var models []*result.Traffic
	for _, s := range settings {
		if t := s.Traffic(); t != nil {
			points, models = append(points, s.Point), append(models, t)
		}
	}
	if len(models) == 0 {
		return nil
	}
	// Single calls must not crowd out a setting's total.
	eachCall := len(models) == 1 || len(models)*(1+len(models[0].Calls)) <= mostLabelledRows
	var calls []labelled[result.Call]
	var added []labelled[result.AddedLatency]
	for i, label := range labelsOf(points) {
		calls = append(calls, labelled[result.Call]{label, result.Call{Paths: models[i].Paths}})
		for _, call := range models[i].Calls {
			if eachCall {
				calls = append(calls, labelled[result.Call]{label, call})
			}
		}
		for _, latency := range models[i].Added {
			added = append(added, labelled[result.AddedLatency]{label, latency})
		}
	}
	return withRows([]block.Table{pathsTable(calls), addedTable(added), costsTable(models[0].Networks)})
}

// pathsTable takes a call without a From for all of them.
func pathsTable(calls []labelled[result.Call]) block.Table {
	type row = result.Call
	share := func(name string, pick func(row) float64) block.Column[row] {
		return block.Figures(name, func(c row) string {
			if !c.Called() {
				return absent
			}
			return human.Portion(pick(c))
		})
	}
	columns := []block.Column[row]{
		block.Words("call", func(c row) string {
			if c.From == "" {
				return "all, by weight"
			}
			return c.From + " → " + c.To
		}),
		block.Figures("pods", func(c row) string {
			if c.From == "" {
				return ""
			}
			return human.Count(c.Callers) + " → " + human.Count(c.Endpoints)
		}),
		block.Words("routing", func(c row) string { return string(c.Routing) }),
		share("same node", func(c row) float64 { return c.SameNode }),
		share("same zone", func(c row) float64 { return c.SameZone }),
		share("across zones", func(c row) float64 { return c.CrossZone }),
	}
	if slices.ContainsFunc(calls, func(c labelled[row]) bool { return c.row.NoEndpoint > 0 }) {
		columns = append(columns, share("no endpoint", func(c row) float64 { return c.NoEndpoint }))
	}
	return tabulateLabelled("Where the calls would go (a model)", "From the final placement, as a mean of the valid repeats. No packets are sent. Same zone is to another node.", calls, columns...)
}

func addedTable(added []labelled[result.AddedLatency]) block.Table {
	type row = result.AddedLatency
	return tabulateLabelled("Latency that the network would add (a model)", "The mean over all calls that have an endpoint, from the assumed costs.", added,
		block.Words("network", func(a row) string { return a.Network }),
		block.Figures("per call", func(a row) string { return human.Latency(a.MeanMs) }),
		block.Figures("with sidecars", func(a row) string {
			if a.WithSidecarMs == nil {
				return ""
			}
			return human.Latency(*a.WithSidecarMs)
		}))
}

func costsTable(networks []result.Network) block.Table {
	type row = result.Network
	return block.Tabulate("Assumed costs", "As the profile states them. Nothing here was measured.", []block.Column[row]{
		block.Words("network", func(n row) string { return n.Name }),
		block.Figures("same node", func(n row) string { return human.ExactLatency(n.SameNodeMs) }),
		block.Figures("same zone", func(n row) string { return human.ExactLatency(n.SameZoneMs) }),
		block.Figures("across zones", func(n row) string { return human.ExactLatency(n.CrossZoneMs) }),
		block.Figures("sidecars", func(n row) string {
			if n.SidecarMs == 0 {
				return ""
			}
			return "+" + human.ExactLatency(n.SidecarMs)
		}),
	}, networks)
}
