package runner

import (
	"regexp"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/protofield"
	"github.com/podstorm/podstorm/internal/traffic"
)

// modelTraffic returns an observer of the history, and a function that then records where the profile's calls would go.
func (c *cellRun) modelTraffic() (observe func(journal.Change), record func()) {
	if c.Profile.Traffic == nil {
		return func(journal.Change) {}, func() {}
	}
	cell := traffic.Cell{Profile: c.Profile, CallerOf: c.callerOf(), NamespaceInProfile: func(namespace string) string { return namespace }}
	if c.Server != nil {
		cell.NamespaceInProfile = c.Server.NameInProfile
	}
	model := traffic.NewModel(cell)
	return model.Observe, func() {
		var err error
		if c.cell.Traffic, err = model.Finish(); err != nil {
			c.cell.Warnings = append(c.cell.Warnings, "where the traffic would go is unknown: "+err.Error())
		}
	}
}

// onNewcomer matches the end of TEMPLATE-POOL-NODE-placedN, the name of a perNode pod on a node that joined.
var onNewcomer = regexp.MustCompile(`-\d+-placed\d+$`)

func (c *cellRun) callerOf() func(namespace, name string, pod []byte) string {
	templates := map[string]string{}
	for _, pod := range c.scenario.Placed {
		templates[pod.Name] = pod.Name[:strings.LastIndexByte(pod.Name, '-')]
	}
	// Those that only take up room call nobody.
	for _, filling := range c.scenario.Filling {
		for _, pod := range filling {
			templates[pod.Name] = ""
		}
	}
	perNode := map[string]string{}
	for _, placement := range c.Profile.Cluster.Placed {
		for _, pool := range c.Profile.Cluster.Pools {
			if placement.PerNode > 0 && (len(placement.Pools) == 0 || slices.Contains(placement.Pools, pool.Name)) {
				perNode[placement.Template+"-"+pool.Name] = placement.Template
			}
		}
	}
	storm := c.scenario.Storm
	return func(namespace, name string, pod []byte) string {
		if slot, ok := storm.SlotOf(namespace, name); ok {
			return storm.Workload(slot).Name
		}
		if template, placed := templates[name]; placed {
			return template
		}
		if deployment, has := protofield.Labels.Lookup(pod, profile.DeploymentLabel); has {
			return string(deployment)
		}
		return perNode[onNewcomer.ReplaceAllString(name, "")]
	}
}
