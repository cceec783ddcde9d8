package schedconfig

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
)

// The engine itself does the work of these two plugins, and has no point for the first.
const (
	prioritySort  = "PrioritySort"
	defaultBinder = "DefaultBinder"

	queueSort engine.Point = "queueSort"
)

// upstreamPoints says where kube-scheduler has each plugin, which is what a
// configuration speaks of. The engine's own may do with fewer steps, or more.
var upstreamPoints = map[string][]engine.Point{
	plugins.SchedulingGates:                 {engine.PreEnqueue},
	prioritySort:                            {queueSort},
	plugins.NodeUnschedulable:               {engine.Filter},
	plugins.NodeName:                        {engine.Filter},
	plugins.TaintToleration:                 {engine.Filter, engine.PreScore, engine.Score},
	plugins.NodeAffinity:                    {engine.PreFilter, engine.Filter, engine.PreScore, engine.Score},
	plugins.NodePorts:                       {engine.PreFilter, engine.Filter},
	plugins.NodeResourcesFit:                {engine.PreFilter, engine.Filter, engine.PreScore, engine.Score},
	plugins.VolumeRestrictions:              {engine.PreFilter, engine.Filter},
	plugins.NodeVolumeLimits:                {engine.PreFilter, engine.Filter},
	plugins.VolumeBinding:                   {engine.PreFilter, engine.Filter, engine.PreScore, engine.Score, engine.Reserve, engine.PreBind},
	plugins.VolumeZone:                      {engine.PreFilter, engine.Filter},
	plugins.PodTopologySpread:               {engine.PreFilter, engine.Filter, engine.PreScore, engine.Score},
	plugins.InterPodAffinity:                {engine.PreFilter, engine.Filter, engine.PreScore, engine.Score},
	plugins.DynamicResources:                {engine.PreEnqueue, engine.PreFilter, engine.Filter, engine.PostFilter, engine.Reserve, engine.PreBind},
	plugins.DefaultPreemption:               {engine.PreEnqueue, engine.PostFilter},
	plugins.NodeResourcesBalancedAllocation: {engine.PreScore, engine.Score},
	plugins.ImageLocality:                   {engine.Score},
	defaultBinder:                           {engine.Bind},
}

// entry is a plugin that a configuration can name.
type entry struct {
	name      string
	spec      engine.PluginSpec // without New if the engine itself does the work
	points    []engine.Point
	builtin   bool
	byDefault bool
}

func (e *entry) has(point engine.Point) bool { return slices.Contains(e.points, point) }

// catalog lists plugins in the order of the default set.
type catalog []entry

// newCatalog puts the caller's plugins before DefaultBinder, which leaves no pod for a later binder.
func newCatalog(args plugins.Args, own catalog) catalog {
	builtin := func(name string, spec engine.PluginSpec) entry {
		return entry{name: name, spec: spec, points: upstreamPoints[name], builtin: true, byDefault: true}
	}
	known := catalog{builtin(prioritySort, engine.PluginSpec{})}
	for _, b := range plugins.Builtins(args) {
		known = append(known, builtin(b.Name, b.PluginSpec))
	}
	return append(append(known, own...), builtin(defaultBinder, engine.PluginSpec{}))
}

func (c catalog) find(name string) *entry {
	if i := slices.IndexFunc(c, func(e entry) bool { return e.name == name }); i >= 0 {
		return &c[i]
	}
	return nil
}

func (c catalog) names() (names []string) {
	for _, e := range c {
		names = append(names, e.name)
	}
	return names
}

// ownPlugins learns the names and points of the caller's plugins from an instance of each.
func (r *resolver) ownPlugins(enabledByName []string) (own catalog) {
	for i, spec := range r.host.Plugins {
		field := fmt.Sprintf("Plugins[%d]", i)
		if spec.New == nil {
			r.refuse(field, "has no New; set it to the plugin's constructor")
			continue
		}
		plugin := spec.New(cluster.New())
		e := entry{name: plugin.Name(), spec: spec, points: engine.PointsOf(plugin)}
		e.byDefault = !slices.Contains(enabledByName, e.name)
		switch {
		case upstreamPoints[e.name] != nil || own.find(e.name) != nil:
			r.refuse(field, "the name "+e.name+" is taken; give the plugin its own")
		case len(e.points) == 0:
			r.refuse(field, e.name+" implements no extension point; check its method signatures")
		default:
			own = append(own, e)
		}
	}
	return own
}
