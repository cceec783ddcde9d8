package engine_test

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func TestPointsChooseAndOrderThePlugins(t *testing.T) {
	h, calls := &harness{}, new([]string)
	a, b := &recorder{name: "a", calls: calls}, &recorder{name: "b", calls: calls}
	var err error
	h.Scheduler, err = engine.New(configOf(h, engine.Profile{
		Plugins: []engine.PluginSpec{specOf(a), specOf(b)},
		Points:  map[engine.Point][]string{engine.Filter: {"b", "a"}, engine.Reserve: {"b"}, engine.Permit: nil, engine.PreBind: nil, engine.Bind: nil},
	}))
	expect(t, "error", err, nil)
	h.SetNode(fixture.Node("n", "", ""))
	h.SetPod(fixture.Pod("p", ""))
	h.expectDecisions(t, "p→n")
	expect(t, "calls", a.log(), "a.PreFilter b.PreFilter b.Filter a.Filter b.Reserve")
}

// needsService holds pods back while there is no Service.
type needsService struct {
	services *cluster.Table[*corev1.Service]
}

func (needsService) Name() string                          { return "NeedsService" }
func (needsService) WakesOn() engine.EventKind             { return engine.ObjectChanged }
func (needsService) Helps(*cluster.Pod, engine.Event) bool { return true }

func (p needsService) PreEnqueue(*cluster.Pod) *engine.Status {
	if p.services.Len() == 0 {
		return engine.Unresolvable("no service")
	}
	return nil
}

func TestAGatedPodWaitsUnattemptedUntilAnEventOpensItsGate(t *testing.T) {
	h := newHarnessOf(t, 0, engine.PluginSpec{New: func(c *cluster.Cluster) engine.Plugin {
		return needsService{cluster.TableOf[*corev1.Service](c)}
	}})
	service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "s"}}
	h.SetNode(fixture.Node("n", "", ""))
	h.SetPod(fixture.Pod("p", ""))
	h.SetObject(service)
	h.DeleteObject(service)
	h.expectDecisions(t)
	h.now = h.now.Add(time.Hour)
	h.expectDecisions(t)
	h.SetObject(service)
	h.expectDecisions(t, "p→n")
	expect(t, "attempts", h.bindings[0].Attempts, 1)
	expect(t, "queued", h.bindings[0].Queued, h.now)
}
