package schedconfig

import (
	"fmt"
	"math"
	"slices"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const everyPlugin = "*"

// lineup is the plugins of a profile as kube-scheduler would list them.
type lineup struct {
	at      map[engine.Point][]string
	weights map[string]int64
}

func (l lineup) runs(name string, point engine.Point) bool { return slices.Contains(l.at[point], name) }

type pointSet struct {
	point engine.Point
	configv1.PluginSet
}

func pointSets(p *configv1.Plugins) []pointSet {
	return []pointSet{
		{engine.PreEnqueue, p.PreEnqueue}, {queueSort, p.QueueSort}, {engine.PreFilter, p.PreFilter}, {engine.Filter, p.Filter},
		{engine.PostFilter, p.PostFilter}, {engine.PreScore, p.PreScore}, {engine.Score, p.Score}, {engine.Reserve, p.Reserve},
		{engine.Permit, p.Permit}, {engine.PreBind, p.PreBind}, {engine.Bind, p.Bind}, {engine.PostBind, p.PostBind},
	}
}

// merge lays a profile's plugins over the default set.
func (r *resolver) merge(at string, given *configv1.Plugins, known catalog) lineup {
	l := lineup{at: map[engine.Point][]string{}, weights: map[string]int64{}}
	var everywhere []string
	for _, e := range known {
		if e.byDefault && !disables(given.MultiPoint, e.name) {
			everywhere, l.weights[e.name] = append(everywhere, e.name), e.spec.Weight
		}
	}
	// A default plugin that is enabled again keeps its place, but not its weight.
	for _, name := range r.enabled(at+".multiPoint", pointSet{PluginSet: given.MultiPoint}, known, l.weights) {
		if !slices.Contains(everywhere, name) {
			everywhere = append(everywhere, name)
		}
	}
	for _, set := range pointSets(given) {
		inherited := slices.DeleteFunc(slices.Clone(everywhere), func(name string) bool {
			return !known.find(name).has(set.point) || disables(set.PluginSet, name)
		})
		l.at[set.point] = arrange(r.enabled(at+"."+string(set.point), set, known, l.weights), inherited)
	}
	return l
}

// arrange puts first the plugins that a point both enables and inherits, then those it only inherits, then the rest.
func arrange(enabled, inherited []string) []string {
	var both, added []string
	for _, name := range enabled {
		if i := slices.Index(inherited, name); i >= 0 {
			both, inherited = append(both, name), slices.Delete(inherited, i, i+1)
		} else {
			added = append(added, name)
		}
	}
	return slices.Concat(both, inherited, added)
}

func disables(set configv1.PluginSet, name string) bool {
	return slices.ContainsFunc(set.Disabled, func(p configv1.Plugin) bool { return p.Name == name || p.Name == everyPlugin })
}

// enabled checks a set, whose point is empty for multiPoint. It returns the plugins that the set enables, and notes their weights.
func (r *resolver) enabled(at string, set pointSet, known catalog, weights map[string]int64) (names []string) {
	r.checkDisabled(at, set, known)
	for i, plugin := range set.Enabled {
		field := fmt.Sprintf("%s.enabled[%d]", at, i)
		switch e := known.find(plugin.Name); {
		case e == nil:
			r.refuse(field+".name", noSuchPlugin(plugin.Name, known))
		case set.point != "" && !e.has(set.point):
			r.refuse(field+".name", fmt.Sprintf("%s has no %s; list it under multiPoint or %s", e.name, set.point, joined(e.points)))
		case slices.Contains(names, e.name):
			r.refuse(field+".name", e.name+" is listed twice; remove one")
		default:
			names = append(names, e.name)
			weight := int64(ptr.Deref(plugin.Weight, 0))
			if e.has(engine.Score) && (set.point == "" || set.point == engine.Score) {
				r.within(field+".weight", weight, 0, math.MaxInt32)
				weights[e.name] = weight
			} else {
				r.warnIf(weight != 0, field+".weight", "only scores are weighted")
			}
		}
	}
	return names
}

// checkDisabled only warns, since kube-scheduler accepts any name here.
func (r *resolver) checkDisabled(at string, set pointSet, known catalog) {
	for i, plugin := range set.Disabled {
		field := fmt.Sprintf("%s.disabled[%d]", at, i)
		if e := known.find(plugin.Name); e != nil {
			r.warnIf(set.point != "" && !e.has(set.point), field, fmt.Sprintf("%s has no %s", e.name, set.point))
		} else {
			r.warnIf(plugin.Name != everyPlugin, field, noSuchPlugin(plugin.Name, known))
		}
		r.warnIf(ptr.Deref(plugin.Weight, 0) != 0, field+".weight", "the plugin is disabled")
	}
}

func noSuchPlugin(name string, known catalog) string {
	return fmt.Sprintf("this scheduler has no plugin %q; %s", name, yamldoc.Suggest(name, known.names()))
}

func joined(points []engine.Point) string {
	words := make([]string, len(points))
	for i, point := range points {
		words[i] = string(point)
	}
	return strings.Join(words, ", ")
}
