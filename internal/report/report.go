package report

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/report/reply"
	"github.com/podstorm/podstorm/internal/result"
)

const minuteInUTC = "2006-01-02 15:04 UTC"

// summary is what the terminal and the page both say. Its text has been through human.Clean.
type summary struct {
	Profile, Description, Context string
	// Alerts qualify the whole run.
	Alerts  []string
	Answers []block.Answer
	// speeds has a table per variant and rate, and one of conflicts if workers compete.
	speeds []block.Table
	// Results has those, and the tables of a moving cluster, traffic, quality and bottlenecks.
	Results   []block.Table
	Footnotes block.Footnotes
	// Details break down a run of one setting.
	Details []block.Table
}

func summarize(f *result.Folder, settings []result.Setting) summary {
	s := summary{
		Profile: human.Clean(f.Run.Profile), Description: human.Clean(f.Run.Description),
		Context: fmt.Sprintf("%s · seed %d · %s", f.Run.Started.UTC().Format(minuteInUTC), f.Run.Seed, human.Machine(f.Run.Machine)),
		Alerts:  alerts(f), Answers: reply.To(f, settings),
	}
	if server := f.Run.APIServer; server != nil {
		s.Context += " · on " + human.Clean(server.String())
	}
	for _, binary := range f.Run.Binaries {
		s.Context += " · " + human.Clean(binary.Scheduler+" "+binary.Version)
	}
	if f.Run.Events {
		s.Context += " · events on"
	}
	if f.Run.Capacity != nil {
		s.speeds = trialTables(settings, s.Footnotes.Cite)
	} else {
		for _, group := range tableGroups(settings) {
			s.speeds = append(s.speeds, resultsTable(group, s.Footnotes.Cite))
		}
	}
	if t := conflictsTable(settings); len(t.Rows) > 0 {
		s.speeds = append(s.speeds, t)
	}
	s.Results = slices.Concat(s.speeds, movingTables(settings), trafficTables(settings), qualityTables(settings), bottleneckTables(settings))
	if len(settings) == 1 && len(settings[0].Valid) > 0 {
		s.Details = details(f.Run, settings[0])
	}
	return s
}

// isStudy says that the run chose its cells to answer a question, so that they matter less than the answer.
func isStudy(run result.Run) bool { return run.Comparison != nil || run.Capacity != nil }

func alerts(f *result.Folder) []string {
	var alerts []string
	if n := len(f.Missing); n > 0 {
		alerts = append(alerts, fmt.Sprintf("Incomplete: the run was interrupted or is still going. Missing: %s of %s.",
			human.Count(n), human.Plural(len(f.Run.Planned), "planned cell")))
	}
	for _, problem := range f.Problems {
		alerts = append(alerts, "Left out: "+problem.Error())
	}
	invalid := count(f.Cells, func(c result.Cell) bool { return !c.Valid })
	if invalid > 0 {
		alerts = append(alerts, fmt.Sprintf("Invalid, and left out of all figures and plots: %s of %s.", human.Count(invalid), human.Plural(len(f.Cells), "cell")))
	}
	if invalid == len(f.Cells) {
		alerts = append(alerts, "There is no valid cell, so there are no figures.")
	}
	if n := len(f.Run.Resumed); n > 0 {
		alerts = append(alerts, fmt.Sprintf("Resumed %s, last at %s: the cells did not all run in one sitting.", human.Plural(n, "time"), f.Run.Resumed[n-1].UTC().Format(minuteInUTC)))
	}
	for _, warning := range f.Run.Warnings {
		alerts = append(alerts, "Warning: "+warning)
	}
	for i := range alerts {
		alerts[i] = human.Clean(alerts[i])
	}
	return alerts
}
