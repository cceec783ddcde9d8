package plots

import (
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/result"
)

// view is the part of a run that one figure shows.
type view struct {
	run      result.Run
	settings []result.Setting
	// facts says, for the subtitle, what the settings have in common.
	facts []string
	// suffix tells the figure's file from those of other views.
	suffix string
}

func (v view) narrow(fact, suffix string, keep func(result.Setting) bool) view {
	return view{v.run, where(v.settings, keep), append(slices.Clone(v.facts), fact), v.suffix + suffix}
}

func (v view) measured() []result.Setting {
	return where(v.settings, func(s result.Setting) bool { return len(s.Valid) > 0 })
}

// largest narrows the view to its largest cluster that has a valid cell.
func (v view) largest() view {
	nodes := 0
	for _, s := range v.measured() {
		nodes = max(nodes, s.Nodes)
	}
	return v.narrow(human.Plural(nodes, "node"), "", func(s result.Setting) bool { return s.Nodes == nodes })
}

func (v view) fileName(stem string) string { return stem + v.suffix }

// subtitle shortens long names one by one, so that none pushes out another fact.
func (v view) subtitle() string {
	var parts []string
	for _, fact := range v.facts {
		parts = append(parts, subtitleType.shorten(fact, 280))
	}
	if server := v.run.APIServer; server != nil {
		parts = append(parts, subtitleType.shorten("on "+human.Clean(server.String()), 280))
	}
	if v.run.Events {
		parts = append(parts, "events on")
	}
	profile := subtitleType.shorten("profile "+human.Clean(v.run.Profile), 200)
	return strings.Join(append(parts, profile, subtitleType.shorten(human.Machine(v.run.Machine), 400)), " · ")
}

func (v view) leftOut() []string {
	invalid := 0
	for _, s := range v.settings {
		invalid += len(s.Invalid)
	}
	if invalid == 0 {
		return nil
	}
	return []string{"Left out: " + human.Plural(invalid, "invalid cell") + "."}
}
