package profile

import (
	"slices"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const defaultSeed = 1

func (l *loader) sweep() {
	at, axes, o := l.root.Key("sweep"), &l.Sweep, l.overrides
	orDefault(l.root.Key("seed"), &l.Seed, defaultSeed)
	override(l, l.root.Key("seed"), &l.Seed, "--seed", o.Seed)
	orDefault(l.root.Key("repeats"), &l.Repeats, 1)
	repeats := override(l, l.root.Key("repeats"), &l.Repeats, "--repeats", o.Repeats)

	// A rate of max that is spelt out may come from a flag, and then the saved profile must still load.
	if shape := l.Load.Arrival.Shape; slices.Contains([]Shape{Poisson, Ramp, Bursts}, shape) && !at.Key("rate").Exists() && o.Rates == nil {
		l.root.At("load.arrival.shape").Problemf("%s needs a fixed rate, and the default is max: set sweep.rate or --rate", shape)
	}
	checkNodes := l.checkNodes
	if !at.Key("nodes").Exists() && o.Nodes == nil {
		checkNodes = l.checkOwnSize
	}
	// A float, since eleven long axes would overflow an integer.
	cells := axis(l, at.Key("nodes"), &axes.Nodes, l.ownSize(), "--nodes", o.Nodes, checkNodes) *
		l.percentages(at.Key("percentageOfNodesToScore")) * float64(max(1, len(l.Scheduler.Configs))) *
		axis(l, at.Key("rate"), &axes.Rates, l.ownRate(), "--rate", o.Rates, l.checkRate) *
		l.race(at) * optionalAxis(l, at.Key("fullness"), &axes.Fullness, "--fullness", o.Fullness, l.checkFullness) *
		axis(l, at.Key("scheduler"), &axes.Schedulers, sweep.Schedworker, "--scheduler", o.Schedulers, l.checkScheduler)
	if within(repeats, l.Repeats, 1, maxCells) && cells*float64(l.Repeats) > maxCells {
		if o.Repeats != nil {
			at = repeats
		}
		at.Problemf("%.0f settings times %d repeats is more than %d cells: shorten an axis, or repeat less", cells, l.Repeats, maxCells)
	}
}

func (l *loader) percentages(at yamldoc.Value) float64 {
	if !at.Exists() && l.overrides.Percentages == nil && len(l.Scheduler.Configs) > 0 {
		return 1
	}
	return axis(l, at, &l.Sweep.Percentages, 0, "--percentage", l.overrides.Percentages, checkPercentage)
}

// axis settles one axis, checks its values and returns their number, or 0 if that is unacceptable.
func axis[T comparable](l *loader, at yamldoc.Value, values *yamldoc.OneOrMore[T], fallback T, flag string, replacement []T, check func(yamldoc.Value, T)) float64 {
	orDefault(at, values, yamldoc.OneOrMore[T]{fallback})
	if replacement != nil {
		at, *values = l.report.Flag(flag), slices.Clone(replacement)
	}
	if len(*values) == 0 || len(*values) > maxAxisValues {
		at.Problemf("has %d values: give 1 to %d", len(*values), maxAxisValues)
		return 0
	}
	seen := map[T]bool{}
	for i, value := range *values {
		if at := at.Index(i); at.Readable() {
			check(at, value)
			checkUnique(at, value, seen, "list it once, and use repeats to run a cell again")
		}
	}
	return float64(len(*values))
}

// ownSize is the size of the cluster as written, without the pools whose size is a problem already.
func (l *loader) ownSize() (nodes int) {
	for _, pool := range l.Cluster.Pools {
		if pool.Nodes > 0 && pool.Nodes <= maxNodes {
			nodes += pool.Nodes
		}
	}
	return nodes
}

func (l *loader) checkOwnSize(_ yamldoc.Value, nodes int) {
	if nodes > maxNodes {
		l.root.At("cluster.pools").Problemf("the pools add up to %d nodes: keep to %d, or scale them with sweep.nodes", nodes, maxNodes)
	}
}

func (l *loader) checkNodes(at yamldoc.Value, nodes int) {
	pools := 0
	for i := range l.Cluster.Pools {
		if l.Cluster.Pools[i].Nodes != 0 {
			pools++
		}
	}
	if within(at, nodes, 1, maxNodes) && nodes < pools {
		at.Problemf("%d is too few for %d pools: give at least a node for each", nodes, pools)
	}
}

func checkPercentage(at yamldoc.Value, percentage int) { within(at, percentage, 0, 100) }
