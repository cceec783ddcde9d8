package profile

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const (
	maxWorkers    = 64
	maxGenerators = 64
	maxBestOf     = 1000
	maxStaleness  = 10 * time.Second
)

// The values of the sharing axis.
const (
	sharedNodes = "shared"
	shardEach   = "shard"
)

// Sharings are the values of the sharing axis.
var Sharings = []string{sharedNodes, shardEach}

// RaceAxes are the settings for studying conflicts. Each is nil unless it was asked for.
type RaceAxes struct {
	Sharing   yamldoc.OneOrMore[string]          `json:"sharing,omitempty"`
	BestOf    yamldoc.OneOrMore[int]             `json:"bestOf,omitempty"`
	Staleness yamldoc.OneOrMore[metav1.Duration] `json:"staleness,omitempty"`
	Check     yamldoc.OneOrMore[bool]            `json:"check,omitempty"`
	Fullness  yamldoc.OneOrMore[int]             `json:"fullness,omitempty"`
}

// race settles the axes that say how many workers compete, and how. It returns the number of their combinations.
func (l *loader) race(at yamldoc.Value) float64 {
	axes, o := &l.Sweep, l.overrides
	return axis(l, at.Key("workers"), &axes.Workers, 1, "--workers", o.Workers, l.checkWorkers) *
		optionalAxis(l, at.Key("sharing"), &axes.Sharing, "--sharing", o.Sharing, l.checkSharing) *
		optionalAxis(l, at.Key("bestOf"), &axes.BestOf, "--best-of", o.BestOf, l.checkBestOf) *
		optionalAxis(l, at.Key("staleness"), &axes.Staleness, "--staleness", o.Staleness, l.checkStaleness) *
		optionalAxis(l, at.Key("check"), &axes.Check, "--check", o.Check, func(at yamldoc.Value, on bool) { l.needsSchedworker(at, !on) })
}

// optionalAxis is axis for one that stays nil unless it is given.
func optionalAxis[T comparable](l *loader, at yamldoc.Value, values *yamldoc.OneOrMore[T], flag string, replacement []T, check func(yamldoc.Value, T)) float64 {
	if !at.Exists() && replacement == nil {
		return 1
	}
	var unused T
	return axis(l, at, values, unused, flag, replacement, check)
}

// needsSchedworker refuses a setting that no cell would have.
func (l *loader) needsSchedworker(at yamldoc.Value, departs bool) {
	if departs && !slices.Contains(l.schedulers(), sweep.Schedworker) {
		at.Problemf("only %s has this setting: add it to the schedulers, or leave the setting at its default", sweep.Schedworker)
	}
}

func (l *loader) checkWorkers(at yamldoc.Value, workers int) {
	l.needsSchedworker(at, within(at, workers, 1, maxWorkers) && workers > 1)
}

func (l *loader) checkSharing(at yamldoc.Value, sharing string) {
	oneOf(at, "way of sharing nodes", sharing, Sharings)
	l.needsSchedworker(at, sharing == shardEach)
}

func (l *loader) checkBestOf(at yamldoc.Value, k int) {
	l.needsSchedworker(at, within(at, k, 0, maxBestOf) && k > 0)
}

func (l *loader) checkStaleness(at yamldoc.Value, staleness metav1.Duration) {
	switch d := staleness.Duration; {
	case d < 0 || d > maxStaleness || d%time.Millisecond != 0:
		at.Problemf("%v is out of range: give whole milliseconds from 0s to %v", d, maxStaleness)
	case d > 0 && d >= l.Load.Timeout.Duration:
		at.Problemf("%v would end the cell for lack of progress: give less, or raise load.timeout", d)
	default:
		l.needsSchedworker(at, d > 0)
	}
}

func (l *loader) checkFullness(at yamldoc.Value, percent int) {
	if within(at, percent, 0, 100) && percent > 0 {
		if l.FullnessAt == nil {
			l.FullnessAt = map[int]yamldoc.Position{}
		}
		l.FullnessAt[percent] = at.Position()
	}
}

// crossRace crosses the cells with the workers' axes and the schedulers. Any scheduler but schedworker
// runs once, alone, whatever those axes hold.
func (p *Profile) crossRace(cells []sweep.Point) []sweep.Point {
	axes := p.Sweep
	cells = cross(cells, axes.Check, func(c *sweep.Point, on bool) { c.Unchecked = !on })
	cells = cross(cells, axes.Staleness, func(c *sweep.Point, v metav1.Duration) { c.StalenessMs = int(v.Milliseconds()) })
	cells = cross(cells, axes.BestOf, func(c *sweep.Point, v int) { c.BestOf = v })
	cells = cross(cells, axes.Sharing, func(c *sweep.Point, v string) { c.Sharded = v == shardEach })
	cells = cross(cells, axes.Workers, func(c *sweep.Point, v int) { c.Workers = v })
	cells = cross(cells, axes.Schedulers, func(c *sweep.Point, v string) { c.Scheduler = v })

	distinct, seen := cells[:0], map[sweep.Point]bool{}
	for _, cell := range cells {
		if cell.Scheduler != sweep.Schedworker {
			cell.Workers, cell.Race = 1, sweep.Race{}
		}
		if !seen[cell] {
			distinct, seen[cell] = append(distinct, cell), true
		}
	}
	return distinct
}
