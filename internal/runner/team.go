package runner

import (
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/audit"
	"github.com/podstorm/podstorm/worker"
)

// teamSettings say how a cell's workers share the work. They travel to each as JSON.
type teamSettings worker.Team

func (c *cellRun) teamSettings() teamSettings {
	p := c.cell.Point
	return teamSettings{Shards: p.Sharded, BestOf: p.BestOf, Staleness: p.Staleness(), Unchecked: p.Unchecked, Size: p.Workers}
}

func (s teamSettings) apply(opts *worker.Options) { opts.Team = worker.Team(s) }

// raceKinds are the audit's words for what correct workers can do by not seeing each other's bindings.
var raceKinds = []string{
	"over capacity", "host port conflict", "broken topology spread", "broken pod anti-affinity", "unmatched pod affinity",
	"over attach limit", "disk conflict", "claim in use",
}

// onlyRaces can go by the findings, because they hold the first violations of every kind.
func onlyRaces(report audit.Report) bool {
	return !slices.ContainsFunc(report.Findings, func(finding audit.Finding) bool {
		kind, _, _ := strings.Cut(finding.String(), ":")
		return !slices.Contains(raceKinds, kind)
	})
}
