package report

import (
	"slices"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/plots"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/report/page"
	"github.com/podstorm/podstorm/internal/result"
)

const columnsExplained = "“To score” is percentageOfNodesToScore, whose default adapts to cluster size. " +
	"The search for a pod's node ends once it has found the feasible nodes “sought”; “examined” is the mean number that it looked at. " +
	"“Runs” counts valid repeats: pods/s is their median, percentiles come from their merged histograms, and a range spans the lowest repeat to the highest. " +
	"Latency runs from a pod's intended arrival until its binding is seen."

func pageOf(f *result.Folder, settings []result.Setting, figures []plots.Figure) page.Page {
	s := summarize(f, settings)
	of := func(kind plots.Kind) []plots.Figure {
		return slices.DeleteFunc(slices.Clone(figures), func(figure plots.Figure) bool { return figure.Kind() != kind })
	}
	var stages, faults, resources []block.Table
	if len(s.Details) > 0 {
		only := settings[0]
		stages, faults = []block.Table{stagesTable(only), startupTable(only)}, []block.Table{faultsTable(only)}
		resources = []block.Table{rolesTable(f.Run, only), hostsTable(only)}
	}
	return page.Page{Title: s.Profile, Description: s.Description, Context: s.Context, Sections: []page.Section{
		answerSection(f, settings, s),
		{ID: "moving", Link: "Cluster", Title: "The moving cluster", Folded: isStudy(f.Run), Figures: of(plots.Moving), Tables: movingTables(settings)},
		{ID: "traffic", Link: "Traffic", Title: "Where the traffic would go", Folded: isStudy(f.Run), Figures: of(plots.Traffic), Tables: trafficTables(settings)},
		{ID: "plots", Link: "Plots", Title: "Headline plots", Figures: of(plots.Headline)},
		{ID: "heat", Link: "Heat map", Title: "Size by percentage", Figures: of(plots.HeatMap)},
		{ID: "stages", Link: "Stages", Title: "Stages", Figures: of(plots.Stages), Tables: withRows(stages)},
		{ID: "timeline", Link: "Timeline", Title: "Timeline", Figures: of(plots.Timeline), Tables: withRows(faults)},
		{ID: "pending", Link: "Pending", Title: "Why pods stayed Pending", Items: pendingItems(f.Cells)},
		{
			ID: "validity", Link: "Validity", Title: "Validity and bottleneck", Folded: isStudy(f.Run), Items: validityItems(f),
			Tables: withRows(slices.Concat(bottleneckTables(settings), resources)),
		},
		{
			ID: "figures", Link: "Tables", Title: "All figures", Folded: isStudy(f.Run), Key: columnsExplained, Footnotes: s.Footnotes,
			Tables: withRows(slices.Concat(s.speeds, qualityTables(settings))),
		},
		{ID: "reproduce", Link: "Reproduce", Title: "Reproduce it", Commands: commands(f), Facts: facts(f.Run)},
	}}
}

func answerSection(f *result.Folder, settings []result.Setting, s summary) page.Section {
	section := page.Section{ID: "answer", Link: "Answer", Title: "Answer"}
	for _, a := range s.Answers {
		section.Cards = append(section.Cards, answerCard(a))
	}
	section.Cards = append(section.Cards, trustCard(f, settings, s.Alerts))
	if !isStudy(f.Run) {
		section.Tiles = append(recoveryTiles(settings), headlineTiles(settings)...)
	}
	return section
}

func answerCard(a block.Answer) page.Card {
	card := page.Card{
		Tone:  [...]page.Tone{block.Finding: page.Neutral, block.Passed: page.Good, block.Failed: page.Bad, block.Inconclusive: page.Doubtful}[a.Outcome],
		Badge: [...]string{block.Finding: "Finding", block.Passed: "Pass", block.Failed: "Fail", block.Inconclusive: "Inconclusive"}[a.Outcome],
		Topic: human.Clean(a.Topic), Headline: human.Clean(a.Headline), Tables: withRows(a.Tables), Snippet: a.Snippet,
	}
	for _, note := range a.Notes {
		card.Notes = append(card.Notes, human.Clean(note))
	}
	return card
}

func withRows(tables []block.Table) (kept []block.Table) {
	for _, t := range tables {
		if len(t.Rows) > 0 {
			kept = append(kept, t)
		}
	}
	return kept
}

func item(label, text string) page.Item {
	return page.Item{Label: human.Clean(label), Text: human.Clean(text)}
}
