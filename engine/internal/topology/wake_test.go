package topology

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func TestWakeUpsAreChoosy(t *testing.T) {
	w, c := fourNodes()
	added := func(pod *corev1.Pod) engine.Event { return engine.Event{Kind: engine.PodAdded, Pod: c.NewPod(pod)} }
	removed := func(pod *corev1.Pod) engine.Event {
		return engine.Event{Kind: engine.PodRemoved, OldPod: c.NewPod(pod)}
	}
	edited := func(old, pod *corev1.Pod) engine.Event {
		return engine.Event{Kind: engine.PodUpdated, OldPod: c.NewPod(old), Pod: c.NewPod(pod)}
	}
	updated := func(old, labels, taints string) engine.Event {
		node := fixture.Node("n", "", labels)
		node.Spec.Taints = fixture.Taints(taints)
		return engine.Event{Kind: engine.NodeUpdated, OldNode: fixture.Node("n", "", old), Node: node}
	}
	untainted := hard(zone, 1)
	untainted.NodeTaintsPolicy = new(corev1.NodeInclusionPolicyHonor)
	pooled := func(pod *corev1.Pod) { pod.Spec.NodeSelector = fixture.Pairs("pool=p") }
	spreader, loner := podWith(web, spreads(web, hard(zone, 1))), podWith(web, avoids(term(web, host)))
	const zoneA = zone + "=a"

	for name, test := range map[string]struct {
		subject
		pod   *corev1.Pod
		event engine.Event
		want  bool
	}{
		"a counted pod comes":         {spreading, spreader, added(on("a1", web)), true},
		"another pod comes":           {spreading, spreader, added(on("a1", db)), false},
		"a counted pod terminates":    {spreading, spreader, edited(on("a1", web), on("a1", web, terminating)), true},
		"a counted pod stays counted": {spreading, spreader, edited(on("a1", web), on("a1", web+" x=1")), false},
		"a node without the key":      {spreading, spreader, engine.Event{Kind: engine.NodeAdded, Node: fixture.Node("n", "", "")}, false},
		"an idle label and taint":     {spreading, spreader, updated(zoneA, zoneA+" x=1", "a=1:NoSchedule"), false},
		"an honoured taint":           {spreading, podWith(web, spreads(web, untainted)), updated(zoneA, zoneA, "a=1:NoSchedule"), true},
		"a node leaves the pool":      {spreading, podWith(web, spreads(web, hard(zone, 1)), pooled), updated(zoneA+" pool=p", zoneA, ""), true},
		"a Service it does not use":   {spreading, spreader, engine.Event{Kind: engine.ObjectChanged, Object: service("web", web)}, false},
		"its Service goes":            {spreading, podWith(web), engine.Event{Kind: engine.ObjectChanged, OldObject: service("web", web)}, true},
		"a rival comes":               {attracting, loner, added(on("a1", web)), false},
		"a rival goes":                {attracting, loner, removed(on("a1", web)), true},
		"another pod goes":            {attracting, loner, removed(on("a1", db)), false},
		"the last of its kind goes":   {attracting, podWith(web, needs(term(web, zone))), removed(on("a1", web)), true},
		"a companion goes":            {attracting, podWith(web, needs(term(db, zone))), removed(on("a1", db)), false},
		"a ban stays":                 {attracting, podWith(web), edited(on("a1", db, avoids(term(web, host))), on("a1", "", avoids(term(web, host)))), false},
		"a node's heartbeat":          {attracting, loner, updated(zoneA, zoneA, ""), false},
		"not a namespace":             {attracting, loner, engine.Event{Kind: engine.ObjectChanged, Object: service("web", web)}, false},
	} {
		if got := test.plugin(w, c.Cluster).(engine.WakePlugin).Helps(c.NewPod(test.pod), test.event); got != test.want {
			t.Errorf("%s: got %t; want %t", name, got, test.want)
		}
	}
}
