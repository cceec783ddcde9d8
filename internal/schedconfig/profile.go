package schedconfig

import (
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/plugins"
)

func (r *resolver) profiles(config *configv1.KubeSchedulerConfiguration) {
	percentage := r.percentage("percentageOfNodesToScore", config.PercentageOfNodesToScore, 0)
	profiles := config.Profiles
	if len(profiles) == 0 {
		profiles = make([]configv1.KubeSchedulerProfile, 1)
	}
	own := r.ownPlugins(enabledByName(profiles))
	for i, given := range profiles {
		at := fmt.Sprintf("profiles[%d].", i)
		name := ptr.Deref(given.SchedulerName, corev1.DefaultSchedulerName)
		switch {
		case name == "" || given.SchedulerName == nil && len(profiles) > 1:
			r.refuse(at+"schedulerName", "is missing; name the profile, for instance "+corev1.DefaultSchedulerName)
		case slices.ContainsFunc(r.Profiles, func(p engine.Profile) bool { return p.SchedulerName == name }):
			r.refuse(at+"schedulerName", name+" is taken; give each profile its own name")
		}
		profile := r.profile(at, name, given, slices.Clone(own))
		profile.PercentageOfNodesToScore = r.percentage(at+"percentageOfNodesToScore", given.PercentageOfNodesToScore, percentage)
		r.Profiles = append(r.Profiles, profile)
	}
}

func enabledByName(profiles []configv1.KubeSchedulerProfile) (names []string) {
	for _, profile := range profiles {
		given := ptr.Deref(profile.Plugins, configv1.Plugins{})
		for _, set := range append(pointSets(&given), pointSet{PluginSet: given.MultiPoint}) {
			for _, plugin := range set.Enabled {
				names = append(names, plugin.Name)
			}
		}
	}
	return names
}

func (r *resolver) profile(at, name string, given configv1.KubeSchedulerProfile, own catalog) engine.Profile {
	args := r.arguments(at+"pluginConfig", given.PluginConfig, own)
	known := newCatalog(args, own)
	sets := ptr.Deref(given.Plugins, configv1.Plugins{})
	chosen := r.merge(at+"plugins", &sets, known)
	r.refuseLaterPoints(at+"plugins.", &sets)
	r.checkEnds(at+"plugins.", chosen)
	r.checkPreparations(at+"plugins.", known, chosen)
	r.unchecked[name] = uncheckedBy(known, chosen, args.NodeResourcesFit)

	profile := forEngine(known, chosen)
	profile.SchedulerName = name
	for i, config := range given.PluginConfig {
		if e := known.find(config.Name); e != nil {
			r.warnIf(!chosen.uses(e), fmt.Sprintf("%spluginConfig[%d]", at, i), e.name+" is not enabled")
		}
	}
	return profile
}

func (l lineup) uses(e *entry) bool {
	return slices.ContainsFunc(e.points, func(point engine.Point) bool { return l.runs(e.name, point) })
}

func (r *resolver) refuseLaterPoints(at string, sets *configv1.Plugins) {
	refuse := func(point string, set configv1.PluginSet) {
		if !reflect.ValueOf(set).IsZero() {
			r.refuse(at+point, cameLater)
		}
	}
	refuse("placementGenerate", sets.PlacementGenerate)
	refuse("placementScore", sets.PlacementScore)
	refuse("podGroupPostFilter", sets.PodGroupPostFilter)
}

const cameLater = "came after Kubernetes 1.34, which this scheduler follows; remove it"

// checkEnds looks at the two points that no pod can do without.
func (r *resolver) checkEnds(at string, chosen lineup) {
	if len(chosen.at[queueSort]) == 0 {
		r.refuse(at+string(queueSort), "is left without a plugin; enable "+prioritySort)
	}
	binders := chosen.at[engine.Bind]
	switch i := slices.Index(binders, defaultBinder); {
	case len(binders) == 0:
		r.refuse(at+string(engine.Bind), "is left without a plugin; enable "+defaultBinder)
	case i < 0:
		r.warnIf(true, at+"bind: disabling "+defaultBinder, "it binds the pods that the other plugins skip")
	default:
		for _, name := range binders[i+1:] {
			r.warnIf(true, at+"bind: "+name, defaultBinder+" comes first and takes every pod")
		}
		chosen.at[engine.Bind] = binders[:i+1]
	}
}

// preparations pairs a point with an earlier one whose results a built-in plugin uses there.
var preparations = []struct {
	first, then engine.Point
	// optional names the plugins of kube-scheduler's that can do without.
	optional []string
}{
	{engine.PreFilter, engine.Filter, []string{plugins.NodeAffinity, plugins.NodeVolumeLimits, plugins.VolumeZone}},
	{engine.PreScore, engine.Score, []string{plugins.NodeAffinity, plugins.NodeResourcesFit, plugins.NodeResourcesBalancedAllocation, plugins.VolumeBinding}},
	{engine.PreFilter, engine.Reserve, nil},
	{engine.Reserve, engine.PreBind, nil},
}

// checkPreparations refuses a step without the one that prepares it, or else puts that one back.
func (r *resolver) checkPreparations(at string, known catalog, chosen lineup) {
	for _, p := range preparations {
		for _, name := range chosen.at[p.then] {
			if e := known.find(name); !e.builtin || !e.has(p.first) || chosen.runs(name, p.first) {
				continue
			}
			if slices.Contains(p.optional, name) {
				r.warnIf(true, fmt.Sprintf("%s%s: leaving out %s", at, p.first, name), fmt.Sprintf("it runs there as long as its %s does", p.then))
				chosen.at[p.first] = append(chosen.at[p.first], name)
			} else {
				r.refuse(at+string(p.first), fmt.Sprintf("lacks %s, whose %s needs it; enable the plugin at both points, or at neither", name, p.then))
			}
		}
	}
}

// forEngine leaves out the plugins that run nowhere, and adds the PreFilter
// in which a built-in filter sees whether it has work, where kube-scheduler's has none.
func forEngine(known catalog, chosen lineup) engine.Profile {
	profile := engine.Profile{Points: map[engine.Point][]string{}}
	for point, names := range chosen.at {
		if point != queueSort {
			profile.Points[point] = without(names, defaultBinder)
		}
	}
	if !chosen.runs(plugins.VolumeBinding, engine.Filter) {
		// In kube-scheduler it then has no volumes to reserve; the engine's would look for them itself.
		profile.Points[engine.Reserve] = without(profile.Points[engine.Reserve], plugins.VolumeBinding)
	}
	for _, e := range known {
		if e.spec.New == nil || !chosen.uses(&e) {
			continue
		}
		profile.Plugins = append(profile.Plugins, engine.PluginSpec{New: e.spec.New, Weight: chosen.weights[e.name]})
		if e.builtin && chosen.runs(e.name, engine.Filter) && !e.has(engine.PreFilter) {
			profile.Points[engine.PreFilter] = slices.Insert(profile.Points[engine.PreFilter], 0, e.name)
		}
	}
	return profile
}

func without(names []string, unwanted string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == unwanted })
}
