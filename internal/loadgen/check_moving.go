package loadgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/profile"
)

// movingNotes sums up how the cluster will change, with counts as the profile writes them.
func movingNotes(p *profile.Profile) (notes []string) {
	list := func(heading string, items []string) {
		if len(items) > 0 {
			notes = append(notes, heading+": "+firstFew(items)+".")
		}
	}
	var deployments, pools []string
	for _, d := range p.Deployments {
		deployments = append(deployments, fmt.Sprintf("%s (%s)", d.Name, human.Plural(d.Replicas, "replica")))
	}
	for _, pool := range p.Cluster.Pools {
		if a := pool.Autoscale; a != nil {
			pools = append(pools, fmt.Sprintf("%s (%s to %s, %v to boot)", pool.Name, human.Count(a.Min), human.Plural(a.Max, "node"), a.Boot.Duration))
		}
	}
	list("Deployments", deployments)
	list("Before the storm", stepNames(p.Prepare, false))
	list("During the storm", stepNames(p.Steps, true))
	list("The autoscaler may resize", pools)
	if a := p.Autoscaler; a != nil && a.Consolidate != nil {
		notes = append(notes, fmt.Sprintf("It removes nodes that are under %d%% used for %v.", a.Consolidate.Below, a.Consolidate.After.Duration))
	}
	if d := p.Descheduler; d != nil {
		notes = append(notes, fmt.Sprintf("From %v on, the descheduler evicts up to %s every %v.", d.Start.Duration, human.Plural(d.MaxEvictions, "pod"), d.Every.Duration))
	}
	if size := p.Cluster.Size(); notes != nil && slices.ContainsFunc(p.Sweep.Nodes, func(nodes int) bool { return nodes != size }) {
		notes = append(notes, "These counts are as written, for "+human.Plural(size, "node")+".")
	}
	return notes
}

func stepNames(steps []profile.Step, timed bool) (names []string) {
	for _, step := range steps {
		name := string(step.Do)
		if timed {
			name += " at " + step.At.Duration.String()
		}
		names = append(names, name)
	}
	return names
}

func trafficNotes(p *profile.Profile) []string {
	if p.Traffic == nil {
		return nil
	}
	var calls []string
	for _, call := range p.Traffic.Calls {
		calls = append(calls, call.From+" to "+call.To)
	}
	return []string{fmt.Sprintf("Traffic is modelled, with costs for %s and no packets sent: %s.", human.Plural(len(p.Traffic.Networks), "network"), firstFew(calls))}
}

func firstFew(items []string) string {
	const few = 6
	if more := len(items) - few; more > 0 {
		return strings.Join(items[:few], ", ") + " and " + human.Count(more) + " more"
	}
	return strings.Join(items, ", ")
}
