package engine

import (
	"fmt"
	"maps"
	"slices"
)

// Point is an extension point, named as in a KubeSchedulerConfiguration.
type Point string

// The extension points, in the order that a pod meets them.
const (
	PreEnqueue Point = "preEnqueue"
	PreFilter  Point = "preFilter"
	Filter     Point = "filter"
	PostFilter Point = "postFilter"
	PreScore   Point = "preScore"
	Score      Point = "score"
	Reserve    Point = "reserve"
	Permit     Point = "permit"
	PreBind    Point = "preBind"
	Bind       Point = "bind"
	PostBind   Point = "postBind"
)

// hook is a plugin at one extension point.
type hook[P any] struct {
	member
	plugin P
}

type hooks[P any] []hook[P]

// roster is the plugins of one extension point, whatever its interface.
type roster interface {
	// enlist adds the plugin if it implements the interface.
	enlist(h hook[Plugin]) bool
}

func (list *hooks[P]) enlist(h hook[Plugin]) bool {
	plugin, ok := h.plugin.(P)
	if ok {
		*list = append(*list, hook[P]{h.member, plugin})
	}
	return ok
}

func (list *hooks[P]) set() (set pluginSet) {
	for _, h := range *list {
		set |= h.bit
	}
	return set
}

func (f *Framework) rosters() map[Point]roster {
	return map[Point]roster{
		PreEnqueue: &f.preEnqueues, PreFilter: &f.preFilters, Filter: &f.filters, PostFilter: &f.postFilters,
		PreScore: &f.preScores, Score: &f.scorers, Reserve: &f.reservers, Permit: &f.permits,
		PreBind: &f.preBinds, Bind: &f.binders, PostBind: &f.postBinds,
	}
}

// PointsOf lists, by name, the extension points whose interfaces the plugin implements.
func PointsOf(plugin Plugin) (points []Point) {
	for point, list := range new(Framework).rosters() {
		if list.enlist(hook[Plugin]{plugin: plugin}) {
			points = append(points, point)
		}
	}
	slices.Sort(points)
	return points
}

// assign puts the plugins at their extension points.
func (f *Framework) assign(plugins hooks[Plugin], chosen map[Point][]string) error {
	rosters := f.rosters()
	for _, point := range slices.Sorted(maps.Keys(chosen)) {
		if rosters[point] == nil {
			return fmt.Errorf("%s is no extension point; use one of %v", point, slices.Sorted(maps.Keys(rosters)))
		}
		for i, name := range chosen[point] {
			at := slices.IndexFunc(plugins, func(h hook[Plugin]) bool { return h.name == name })
			switch {
			case at < 0:
				return fmt.Errorf("%s lists the unknown plugin %s; add it to Plugins", point, name)
			case slices.Contains(chosen[point][:i], name):
				return fmt.Errorf("%s lists the plugin %s twice; remove one", point, name)
			}
			rosters[point].enlist(plugins[at])
		}
		delete(rosters, point)
	}
	for _, h := range plugins {
		for _, list := range rosters {
			list.enlist(h)
		}
		if !f.wakers.enlist(h) {
			f.hintless |= h.bit
		}
	}
	f.late = f.permits.set() | f.preBinds.set() | f.binders.set()
	return nil
}
