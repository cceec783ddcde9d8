package plugins_test

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
)

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatal(args ...any)
}

// alone is a cluster with one plugin.
type alone struct {
	*cluster.Cluster
	t         failer
	plugin    engine.Plugin
	framework *engine.Framework
}

func newAlone(t failer, name string, args plugins.Args) *alone {
	t.Helper()
	a := &alone{Cluster: cluster.New(), t: t}
	spec, found := plugins.Named(name, args)
	if !found {
		t.Fatal("no plugin ", name)
	}
	a.plugin = spec.New(a.Cluster)
	var err error
	a.framework, err = engine.NewFramework(a.Cluster, engine.Profile{Plugins: []engine.PluginSpec{{New: func(*cluster.Cluster) engine.Plugin { return a.plugin }}}})
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func (a *alone) explain(pod *corev1.Pod) engine.Verdict {
	a.t.Helper()
	verdict, err := a.framework.Explain(a.NewPod(pod))
	if err != nil {
		a.t.Fatal(err)
	}
	return verdict
}

const skipped = -1

// scores are in the order of the nodes.
func (a *alone) scores(pod *corev1.Pod) (scores []int64) {
	verdict := a.explain(pod)
	for _, node := range a.Order() {
		score, scored := verdict.Scores[a.Name(node)][a.plugin.Name()]
		if !scored {
			score = skipped
		}
		scores = append(scores, score)
	}
	return scores
}

func (a *alone) wakes(pod *corev1.Pod, event engine.Event) bool {
	hints := a.plugin.(engine.WakePlugin)
	return hints.WakesOn()&event.Kind != 0 && hints.Helps(a.NewPod(pod), event)
}

// setNode returns the event that the change is.
func (a *alone) setNode(node *corev1.Node) engine.Event {
	if _, old := a.SetNode(node); old != nil {
		return engine.Event{Kind: engine.NodeUpdated, Node: node, OldNode: old}
	}
	return engine.Event{Kind: engine.NodeAdded, Node: node}
}
