package sweep

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Race is how schedworkers compete for nodes. Its zero value is the default, and all that another scheduler has.
type Race struct {
	// Sharded gives each worker nodes of its own to try first.
	Sharded bool `json:"sharded,omitempty"`
	// BestOf has a worker take a random one of so many best nodes. With 0, the worker chooses.
	BestOf int `json:"bestOf,omitempty"`
	// StalenessMs is how much later than it could a worker learns of changes.
	StalenessMs int `json:"stalenessMs,omitempty"`
	// Unchecked has the workers send plain bindings, which the API server does not check.
	Unchecked bool `json:"unchecked,omitempty"`
}

// Staleness is StalenessMs as a duration.
func (r Race) Staleness() time.Duration { return time.Duration(r.StalenessMs) * time.Millisecond }

// ExpectsViolations says that broken placement rules are what the cell is there to show.
func (p Point) ExpectsViolations() bool { return p.Unchecked && p.Workers > 1 }

// departure is a setting that is not at its default.
type departure struct{ slug, words string }

func (p Point) departures() (all []departure) {
	add := func(departs bool, slug, words string) {
		if departs {
			all = append(all, departure{slug, words})
		}
	}
	add(p.Sharded, "shard", "shards")
	add(p.BestOf == 1, "k1", "best node")
	add(p.BestOf != 0 && p.BestOf != 1, "k"+strconv.Itoa(p.BestOf), fmt.Sprintf("best of %d", p.BestOf))
	add(p.StalenessMs != 0, fmt.Sprintf("s%dms", p.StalenessMs), fmt.Sprintf("%v stale", p.Staleness()))
	add(p.Unchecked, "unchecked", "check off")
	add(p.Fullness != 0, "f"+strconv.Itoa(p.Fullness), fmt.Sprintf("%d%% full", p.Fullness))
	return all
}

// Conditions names the race's settings and the fullness, as far as they are not the defaults.
func (p Point) Conditions() (words []string) {
	for _, d := range p.departures() {
		words = append(words, d.words)
	}
	return words
}

// ConditionsSlug is Conditions for a file name, each after a dash.
func (p Point) ConditionsSlug() string {
	var slug strings.Builder
	for _, d := range p.departures() {
		slug.WriteString("-" + d.slug)
	}
	return slug.String()
}

// Label names the point in a line of progress.
func (p Point) Label() string {
	percentage, rate := "default %", "rate max"
	if p.Percentage != 0 {
		percentage = fmt.Sprintf("%d%%", p.Percentage)
	}
	if p.Rate != Max {
		rate = p.Rate.String() + " pods/s"
	}
	parts := []string{fmt.Sprintf("%d nodes", p.Nodes), percentage, rate}
	if p.Scheduler != Schedworker {
		parts = append(parts, p.Scheduler)
	}
	if p.Config != "" {
		parts = append(parts, p.Config)
	}
	if p.Workers > 1 {
		parts = append(parts, fmt.Sprintf("%d workers", p.Workers))
	}
	parts = append(parts, p.Conditions()...)
	if p.Repeat > 0 {
		parts = append(parts, fmt.Sprintf("repeat %d", p.Repeat+1))
	}
	return strings.Join(parts, ", ")
}
