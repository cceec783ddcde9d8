package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/engine/cluster"
)

// pluginSet has a bit for each plugin of a profile.
type pluginSet uint64

const maxPlugins = 64

// member is a plugin's identity within its profile.
type member struct {
	name   string
	bit    pluginSet
	weight int64
}

// hook is a plugin at one extension point.
type hook[P any] struct {
	member
	plugin P
}

func enlist[P any](hooks *[]hook[P], m member, plugin Plugin) bool {
	p, ok := plugin.(P)
	if ok {
		*hooks = append(*hooks, hook[P]{m, p})
	}
	return ok
}

// Framework is one profile's plugins over a cluster. A Scheduler has one for
// each profile; used alone, it judges pods and changes nothing.
type Framework struct {
	cluster    *cluster.Cluster
	percentage int

	preFilters  []hook[PreFilterPlugin]
	filters     []hook[FilterPlugin]
	postFilters []hook[PostFilterPlugin]
	preScores   []hook[PreScorePlugin]
	scorers     []hook[ScorePlugin]
	reservers   []hook[ReservePlugin]
	permits     []hook[PermitPlugin]
	preBinds    []hook[PreBindPlugin]
	binders     []hook[BindPlugin]
	postBinds   []hook[PostBindPlugin]
	wakers      []hook[WakePlugin]

	hintless pluginSet // those that are no WakePlugin
	late     pluginSet // those that can reject a pod after its scheduling cycle

	// Buffers, reused from cycle to cycle. Check has its own, since PostFilter may call it.
	batch, single  Batch
	feasible       []cluster.NodeID
	scores, totals []int64
}

// NewFramework instantiates the profile's plugins.
func NewFramework(c *cluster.Cluster, profile Profile) (*Framework, error) {
	if p := profile.PercentageOfNodesToScore; p < 0 || p > 100 {
		return nil, fmt.Errorf("profile %s: percentageOfNodesToScore is %d; use 0 to 100", profile.SchedulerName, p)
	}
	if n := len(profile.Plugins); n > maxPlugins {
		return nil, fmt.Errorf("profile %s has %d plugins; the limit is %d", profile.SchedulerName, n, maxPlugins)
	}
	f := &Framework{cluster: c, percentage: profile.PercentageOfNodesToScore}
	var names []string
	for i, spec := range profile.Plugins {
		if spec.New == nil {
			return nil, fmt.Errorf("profile %s: plugin %d has no New; set it to the plugin's constructor", profile.SchedulerName, i)
		}
		plugin := spec.New(c)
		m := member{name: plugin.Name(), bit: 1 << i, weight: cmp.Or(spec.Weight, 1)}
		switch {
		case slices.Contains(names, m.name):
			return nil, fmt.Errorf("profile %s has two plugins named %s; rename one", profile.SchedulerName, m.name)
		case m.weight < 0:
			return nil, fmt.Errorf("plugin %s has weight %d; use a positive one", m.name, m.weight)
		case !f.enlist(m, plugin):
			return nil, fmt.Errorf("plugin %s implements no extension point; check its method signatures", m.name)
		}
		names = append(names, m.name)
	}
	return f, nil
}

// enlist reports whether the plugin joined any extension point.
func (f *Framework) enlist(m member, plugin Plugin) bool {
	if !enlist(&f.wakers, m, plugin) {
		f.hintless |= m.bit
	}
	late := slices.Contains([]bool{
		enlist(&f.permits, m, plugin),
		enlist(&f.preBinds, m, plugin),
		enlist(&f.binders, m, plugin),
	}, true)
	if late {
		f.late |= m.bit
	}
	return slices.Contains([]bool{
		late,
		enlist(&f.preFilters, m, plugin),
		enlist(&f.filters, m, plugin),
		enlist(&f.postFilters, m, plugin),
		enlist(&f.preScores, m, plugin),
		enlist(&f.scorers, m, plugin),
		enlist(&f.reservers, m, plugin),
		enlist(&f.postBinds, m, plugin),
	}, true)
}

// interest returns the kinds of event that may matter to a pod that these plugins rejected.
func (f *Framework) interest(rejectors pluginSet) EventKind {
	if rejectors == 0 || rejectors&f.hintless != 0 {
		return anyEvent
	}
	var kinds EventKind
	for _, h := range f.wakers {
		if rejectors&h.bit != 0 {
			kinds |= h.plugin.WakesOn()
		}
	}
	return kinds
}

// helped returns the plugins, among those given, whose rejection of pod the event may undo.
func (f *Framework) helped(among pluginSet, pod *cluster.Pod, event Event) pluginSet {
	helped := among & f.hintless
	for _, h := range f.wakers {
		if among&h.bit != 0 && h.plugin.WakesOn()&event.Kind != 0 && h.plugin.Helps(pod, event) {
			helped |= h.bit
		}
	}
	return helped
}
