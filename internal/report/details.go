package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// details breaks down a setting that has a valid repeat.
func details(run result.Run, s result.Setting) []table {
	return slices.DeleteFunc([]table{stagesTable(s), startupTable(s), faultsTable(s), rolesTable(run, s), hostsTable(s)}, func(t table) bool { return len(t.Rows) == 0 })
}

func stagesTable(s result.Setting) table {
	caption := "Coverage is the share of bound pods that had the stage stamped."
	if s.Rate == sweep.Max {
		caption = "At rate max these show where the backlog waits, not the latency to expect. " + caption
	}
	stamped := slices.DeleteFunc(slices.Clone(s.Stages), func(stage result.Stage) bool { return stage.LatencyMs.Samples == 0 })
	return tabulate("Stages", caption, []column[result.Stage]{
		words("stage", func(stage result.Stage) string { return string(stage.Name) }),
		figures("mean", func(stage result.Stage) string { return human.Latency(stage.MeanMs) }),
		figures("p50", func(stage result.Stage) string { return human.Latency(stage.LatencyMs.P50) }),
		figures("p99", func(stage result.Stage) string { return human.Latency(stage.LatencyMs.P99) }),
		figures("max", func(stage result.Stage) string { return human.Latency(stage.LatencyMs.Max) }),
		figures("coverage", func(stage result.Stage) string { return human.Share(stage.Coverage) }),
	}, stamped)
}

func startupTable(s result.Setting) table {
	type span struct {
		from string
		*result.Latency
	}
	spans := []span{{"intended arrival", s.StartupMs}, {"binding", s.KubeletMs}}
	if s.Rate == sweep.Max {
		spans = spans[1:]
	}
	return tabulate("Start-up", "Until the pod is seen Running. Pull and start times are the profile's model.", []column[span]{
		words("from", func(s span) string { return s.from }),
		figures("p50", func(s span) string { return human.Latency(s.P50) }),
		figures("p90", func(s span) string { return human.Latency(s.P90) }),
		figures("p99", func(s span) string { return human.Latency(s.P99) }),
		figures("max", func(s span) string { return human.Latency(s.Max) }),
	}, slices.DeleteFunc(spans, func(s span) bool { return s.Latency == nil }))
}

func rolesTable(run result.Run, s result.Setting) table {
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
	return tabulate("CPU and memory", caption, []column[result.Role]{
		words("role", func(role result.Role) string { return role.Name }),
		figures("CPU per run", func(role result.Role) string { return human.Figure(role.CPUSeconds/float64(len(s.Valid))) + " s" }),
		figures("CPU per bound pod", func(role result.Role) string {
			if s.Pods.Bound == 0 {
				return absent
			}
			return human.Latency(1000 * role.CPUSeconds / float64(s.Pods.Bound))
		}),
		figures("peak memory", func(role result.Role) string {
			if role.PeakMemoryBytes == 0 {
				return absent
			}
			return human.Bytes(role.PeakMemoryBytes)
		}),
	}, roles)
}
