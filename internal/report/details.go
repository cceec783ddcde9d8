package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// details breaks down a setting that has a valid repeat.
func details(run result.Run, s result.Setting) []block.Table {
	return slices.DeleteFunc([]block.Table{stagesTable(s), startupTable(s), faultsTable(s), rolesTable(run, s), hostsTable(s)}, func(t block.Table) bool { return len(t.Rows) == 0 })
}

func stagesTable(s result.Setting) block.Table {
	caption := "Coverage is the share of bound pods that had the stage stamped."
	if s.Rate == sweep.Max {
		caption = "At rate max these show where the backlog waits, not the latency to expect. " + caption
	}
	stamped := slices.DeleteFunc(slices.Clone(s.Stages), func(stage result.Stage) bool { return stage.LatencyMs.Samples == 0 })
	return block.Tabulate("Stages", caption, []block.Column[result.Stage]{
		block.Words("stage", func(stage result.Stage) string { return string(stage.Name) }),
		block.Figures("mean", func(stage result.Stage) string { return human.Latency(stage.MeanMs) }),
		block.Figures("p50", func(stage result.Stage) string { return human.Latency(stage.LatencyMs.P50) }),
		block.Figures("p99", func(stage result.Stage) string { return human.Latency(stage.LatencyMs.P99) }),
		block.Figures("max", func(stage result.Stage) string { return human.Latency(stage.LatencyMs.Max) }),
		block.Figures("coverage", func(stage result.Stage) string { return human.Share(stage.Coverage) }),
	}, stamped)
}

func startupTable(s result.Setting) block.Table {
	type span struct {
		from string
		*result.Latency
	}
	spans := []span{{"intended arrival", s.StartupMs}, {"binding", s.KubeletMs}}
	if s.Rate == sweep.Max {
		spans = spans[1:]
	}
	return block.Tabulate("Start-up", "Until the pod is seen Running. Pull and start times are the profile's model.", []block.Column[span]{
		block.Words("from", func(s span) string { return s.from }),
		block.Figures("p50", func(s span) string { return human.Latency(s.P50) }),
		block.Figures("p90", func(s span) string { return human.Latency(s.P90) }),
		block.Figures("p99", func(s span) string { return human.Latency(s.P99) }),
		block.Figures("max", func(s span) string { return human.Latency(s.Max) }),
	}, slices.DeleteFunc(spans, func(s span) bool { return s.Latency == nil }))
}

func rolesTable(run result.Run, s result.Setting) block.Table {
	roles := slices.Clone(s.Roles)
	if len(roles) > 0 {
		total := result.Role{Name: "together", PeakMemoryBytes: s.PeakMemoryBytes}
		for _, role := range roles {
			total.CPUSeconds += role.CPUSeconds
		}
		roles = append(roles, total)
	}
	caption := fmt.Sprintf("Memory is %s. Roles peak at different times, so their peaks need not add up.", strings.ToUpper(human.Clean(s.Valid[0].MemoryMeasure)))
	if run.APIServer != nil {
		caption += " The API server and its storage are not measured."
	}
	return block.Tabulate("CPU and memory", caption, []block.Column[result.Role]{
		block.Words("role", func(role result.Role) string { return role.Name }),
		block.Figures("CPU per run", func(role result.Role) string { return human.Figure(role.CPUSeconds/float64(len(s.Valid))) + " s" }),
		block.Figures("CPU per bound pod", func(role result.Role) string {
			if s.Pods.Bound == 0 {
				return absent
			}
			return human.Latency(1000 * role.CPUSeconds / float64(s.Pods.Bound))
		}),
		block.Figures("peak memory", func(role result.Role) string {
			if role.PeakMemoryBytes == 0 {
				return absent
			}
			return human.Bytes(role.PeakMemoryBytes)
		}),
	}, roles)
}
