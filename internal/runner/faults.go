package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/saboteur"
	"github.com/podstorm/podstorm/internal/sweep"
)

// startFaults begins the profile's faults. finish returns once none is in effect.
func (c *cellRun) startFaults(ctx context.Context) (finish func() error) {
	faults := c.Profile.FaultsOf(c.cell.Point)
	if len(faults) == 0 {
		return func() error { return nil }
	}
	plan := saboteur.Plan{Clock: c.ledger, Kubeconfig: c.topology.kubeconfig(), Outage: c.longestOutage(), Fail: c.topology.lost}
	for _, f := range faults {
		plan.Faults = append(plan.Faults, saboteur.Fault{Fault: f, Label: c.faultLabel(f), Victim: c.victimOf(f)})
	}
	stop, err := saboteur.Start(ctx, plan)
	if err != nil {
		c.topology.lost(err)
		return func() error { return err }
	}
	return func() error {
		if c.cell.Faults = stop(); c.cell.Rate != sweep.Max {
			c.ledger.Recoveries(c.cell.Faults)
			for _, f := range c.cell.Faults {
				if f.Happened && (f.Role == profile.NATSRole || f.Role == profile.GeneratorRole) {
					c.ledger.ExcuseLag(f)
				}
			}
		}
		return context.Cause(ctx)
	}
}

// victimOf is the process that a fault hits, or nil for a fault of the API. checkFaults has seen to it that there is one.
func (c *cellRun) victimOf(f profile.Fault) saboteur.Victim {
	if f.Role == "" {
		return nil
	}
	return c.faultMembers(f.Role)[f.Member]
}

func (c *cellRun) faultMembers(role string) []*member {
	if role == profile.SchedulerRole {
		return c.topology.schedulers()
	}
	return c.topology.members(role)
}

func (c *cellRun) faultLabel(f profile.Fault) string {
	var label string
	switch f.Kind {
	case apiext.Latency:
		label = fmt.Sprintf("latency of %v", f.Delay.Duration)
	case apiext.Throttle:
		label = fmt.Sprintf("cap of %d requests/s", f.QPS)
	case apiext.StallWatches:
		label = "stalled watches"
	case apiext.DropWatches:
		label = "dropped watches"
	default:
		if label = string(f.Kind) + " " + f.Role; len(c.faultMembers(f.Role)) > 1 {
			label += fmt.Sprint(" ", f.Member)
		}
	}
	if len(f.Resources) > 0 {
		label += " on " + strings.Join(f.Resources, " and ")
	}
	return label
}

// recordFaults comes after the ledger has filled the cell.
func (c *cellRun) recordFaults() {
	missed := slices.DeleteFunc(slices.Clone(c.cell.Faults), func(f result.Fault) bool { return f.Happened })
	if len(missed) > 0 {
		c.cell.Warnings = append(c.cell.Warnings, fmt.Sprintf("the storm ended before %d of its %d faults, the first being %q at %.4g s: lengthen the load, or move them forward",
			len(missed), len(c.cell.Faults), missed[0].Label, missed[0].Planned))
	}
}

// longestOutage is the longest time for which the faults follow each other without a break.
// A cell waits that much longer for anything to happen.
func (c *cellRun) longestOutage() (longest time.Duration) {
	var from, to time.Duration
	for _, f := range c.Profile.FaultsOf(c.cell.Point) {
		if f.At.Duration > to {
			from = f.At.Duration
		}
		// Faults of one process take turns, so overlapping lengths add up at worst.
		to = max(to, f.At.Duration) + f.For.Duration
		longest = max(longest, to-from)
	}
	return longest
}

// bridgeRestarts lets a watch that runs with the returned context list again after fakeapi was
// killed, since the next one has no earlier changes. record follows the end of faults and watch.
func (c *cellRun) bridgeRestarts(ctx context.Context) (bridged context.Context, record func()) {
	killsAPI := func(f profile.Fault) bool { return f.Kind == profile.Kill && f.Role == profile.APIRole }
	if !slices.ContainsFunc(c.Profile.FaultsOf(c.cell.Point), killsAPI) {
		return ctx, func() {}
	}
	type list struct {
		at       time.Duration
		bindings int
	}
	var lists []list
	bridged = apiwatch.WithRelister(ctx, func(pods [][]byte) { lists = append(lists, list{c.ledger.Now(), c.ledger.Relist(pods)}) })
	return bridged, func() {
		origin, _ := c.ledger.FirstArrival()
		for earlier, l := range lists {
			var kills []*result.Fault
			for i, f := range c.cell.Faults {
				if f.Happened && f.Kind == string(profile.Kill) && f.Role == profile.APIRole && f.Start <= (l.at-origin).Seconds() {
					kills = append(kills, &c.cell.Faults[i])
				}
			}
			if len(kills) <= earlier {
				c.invalidate("%v, more often than fakeapi was killed", apiwatch.ErrGap)
				return
			}
			kills[len(kills)-1].Relisted += l.bindings
		}
	}
}
