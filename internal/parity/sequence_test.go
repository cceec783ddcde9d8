package parity

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/parity/trial"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

// judgeInSequence drives a Scheduler through the probes. After each, the pod moves to
// the node that kube-scheduler chose, so that a tie broken otherwise does not part the two clusters.
func judgeInSequence(t *testing.T, c *trial.Case, pods []*corev1.Pod) (answers []answer) {
	settings, err := schedconfig.Resolve(c.Config, schedconfig.Host{})
	must(t, err)
	w := &watcher{}
	var profiles []engine.Profile
	for _, profile := range settings.Profiles {
		profiles = append(profiles, extend(profile, engine.PreScore, w.Name(), w.watch))
	}
	now := time.Now()
	scheduler, err := engine.New(engine.Config{Profiles: profiles, Now: func() time.Time { return now }, Random: rand.New(rand.NewPCG(c.Seed, 0)), Output: w})
	must(t, err)
	// A Scheduler does not show its scores. A twin on its cluster does, when held to the same sample.
	only, twins := &sample{cluster: w.cluster}, map[string]*engine.Framework{}
	for _, profile := range settings.Profiles {
		twins[profile.SchedulerName], err = engine.NewFramework(w.cluster, extend(profile, engine.Filter, only.Name(), func(*cluster.Cluster) engine.Plugin { return only }))
		must(t, err)
	}
	load(scheduler, c.Objects)
	w.settle(t, scheduler, "")

	for i, pod := range pods {
		want := c.Verdicts[i]
		only.nodes = want.Feasible
		explained, err := twins[pod.Spec.SchedulerName].Explain(w.cluster.NewPod(pod))
		must(t, err)
		scheduler.SetPod(pod)
		w.settle(t, scheduler, pod.Name)
		w.verdict.Scores = explained.Scores
		answers = append(answers, answer{Verdict: w.verdict})
		if want.Node == "" {
			scheduler.DeletePod(pod.UID)
			continue
		}
		bound := pod.DeepCopy()
		bound.Spec.NodeName = want.Node
		scheduler.SetPod(bound)
	}
	return answers
}

func load(scheduler *engine.Scheduler, objects trial.Objects) {
	for _, object := range objects {
		switch object := object.(type) {
		case *corev1.Node:
			scheduler.SetNode(object)
		case *corev1.Pod:
			scheduler.SetPod(object)
		default:
			scheduler.SetObject(object)
		}
	}
}

func extend(profile engine.Profile, point engine.Point, name string, plugin func(*cluster.Cluster) engine.Plugin) engine.Profile {
	profile.Plugins = append(slices.Clone(profile.Plugins), engine.PluginSpec{New: plugin})
	if names, listed := profile.Points[point]; listed {
		profile.Points = maps.Clone(profile.Points)
		profile.Points[point] = append(slices.Clone(names), name)
	}
	return profile
}

// watcher notes one probe's verdict, as a Scheduler's Output and as a plugin that sees the feasible nodes.
type watcher struct {
	cluster *cluster.Cluster
	probe   string
	verdict trial.Verdict
}

func (w *watcher) watch(c *cluster.Cluster) engine.Plugin {
	w.cluster = c
	return w
}

func (w *watcher) settle(t *testing.T, scheduler *engine.Scheduler, probe string) {
	w.probe, w.verdict = probe, trial.Verdict{Gated: true}
	for busy := true; busy; {
		busy = scheduler.Step(t.Context())
		// PreBind plugins run aside, and the next Step takes in their news.
		scheduler.Wait()
	}
}

func (*watcher) Name() string { return "Watcher" }

func (w *watcher) PreScore(pod *cluster.Pod, nodes []cluster.NodeID) *engine.Status {
	if pod.Object.Name == w.probe {
		for _, node := range nodes {
			w.verdict.Feasible = append(w.verdict.Feasible, w.cluster.Name(node))
		}
	}
	return nil
}

func (w *watcher) Bind(b *engine.Binding) {
	if v := &w.verdict; b.Pod.Name == w.probe {
		if v.Gated, v.Node, v.Examined = false, b.Node, b.Examined; v.Feasible == nil {
			v.Feasible = []string{b.Node}
		}
	}
	b.Done(nil)
}

func (w *watcher) Report(f engine.Failure) {
	if f.Pod.Name == w.probe {
		w.verdict.Gated, w.verdict.Message = false, f.Message
	}
}

func (w *watcher) Evict(e *engine.Eviction) {
	w.verdict.Preemption = &trial.Preemption{Node: e.Node}
	for _, victim := range e.Victims {
		w.verdict.Preemption.Victims = append(w.verdict.Preemption.Victims, victim.Namespace+"/"+victim.Name)
	}
	e.Done(nil)
}

// sample is a filter that passes only the given nodes.
type sample struct {
	cluster *cluster.Cluster
	nodes   []string
}

func (*sample) Name() string { return "Sample" }

func (s *sample) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for i, node := range batch.Nodes {
		if !slices.Contains(s.nodes, s.cluster.Name(node)) {
			batch.Reject(i, engine.Unresolvable("node(s) were not sampled"))
		}
	}
}
