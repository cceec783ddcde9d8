package engine

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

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

// Framework is one profile's plugins over a cluster. A Scheduler has one for
// each profile; used alone, it judges pods and changes nothing.
type Framework struct {
	name       string
	cluster    *cluster.Cluster
	percentage int
	within     []cluster.NodeID // if not nil, the nodes to search in place of all

	preEnqueues hooks[PreEnqueuePlugin]
	preFilters  hooks[PreFilterPlugin]
	filters     hooks[FilterPlugin]
	postFilters hooks[PostFilterPlugin]
	preScores   hooks[PreScorePlugin]
	scorers     hooks[ScorePlugin]
	reservers   hooks[ReservePlugin]
	permits     hooks[PermitPlugin]
	preBinds    hooks[PreBindPlugin]
	binders     hooks[BindPlugin]
	postBinds   hooks[PostBindPlugin]
	wakers      hooks[WakePlugin]

	hintless pluginSet // those that are no WakePlugin
	late     pluginSet // those that can reject a pod after its scheduling cycle

	// Buffers, reused from cycle to cycle. What-ifs use single, since they run during and after a search.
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
	f := &Framework{name: cmp.Or(profile.SchedulerName, corev1.DefaultSchedulerName), cluster: c, percentage: profile.PercentageOfNodesToScore}
	var plugins hooks[Plugin]
	for i, spec := range profile.Plugins {
		if spec.New == nil {
			return nil, fmt.Errorf("profile %s: plugin %d has no New; set it to the plugin's constructor", profile.SchedulerName, i)
		}
		plugin := spec.New(c)
		m := member{name: plugin.Name(), bit: 1 << i, weight: cmp.Or(spec.Weight, 1)}
		switch {
		case slices.ContainsFunc(plugins, func(h hook[Plugin]) bool { return h.name == m.name }):
			return nil, fmt.Errorf("profile %s has two plugins named %s; rename one", profile.SchedulerName, m.name)
		case m.weight < 0:
			return nil, fmt.Errorf("plugin %s has weight %d; use a positive one", m.name, m.weight)
		case len(PointsOf(plugin)) == 0:
			return nil, fmt.Errorf("plugin %s implements no extension point; check its method signatures", m.name)
		}
		plugins = append(plugins, hook[Plugin]{m, plugin})
	}
	if err := f.assign(plugins, profile.Points); err != nil {
		return nil, fmt.Errorf("profile %s: %w", profile.SchedulerName, err)
	}
	return f, nil
}

// gate returns the PreEnqueue plugin that holds the pod back, or none.
func (f *Framework) gate(pod *cluster.Pod) (pluginSet, *Status) {
	for _, h := range f.preEnqueues {
		if status := h.plugin.PreEnqueue(pod); status.refuses() {
			return h.bit, status
		}
	}
	return 0, nil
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
