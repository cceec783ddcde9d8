package engine_test

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

func configOf(h *harness, profiles ...engine.Profile) engine.Config {
	return engine.Config{Profiles: profiles, Now: time.Now, Random: rand.New(rand.NewPCG(1, 2)), Output: h}
}

func TestBadConfigsAreRefused(t *testing.T) {
	crossed := configOf(&harness{}, engine.Profile{})
	crossed.InitialBackoff = time.Minute
	for want, config := range map[string]engine.Config{
		"needs Now":            {},
		"the first no greater": crossed,
		"rename one":           configOf(&harness{}, engine.Profile{}, engine.Profile{SchedulerName: corev1.DefaultSchedulerName}),
	} {
		if _, err := engine.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}

func TestProfilesShareTheNodesButNotThePlugins(t *testing.T) {
	h := &harness{}
	var err error
	h.Scheduler, err = engine.New(configOf(h, engine.Profile{Plugins: plugins.Default()}, engine.Profile{SchedulerName: "careless"}))
	expect(t, "error", err, nil)
	h.SetNode(fixture.Node("n", "cpu=1", ""))
	huge := fixture.Pod("huge", "cpu=2")
	huge.Spec.SchedulerName = "careless"
	h.SetPod(huge)
	h.SetPod(fixture.Pod("small", "cpu=1"))
	h.expectDecisions(t, "huge→n", "small: Unschedulable")
}

func TestAPodRefusedForAntiAffinityBindsWhenItsLastRepellerLeaves(t *testing.T) {
	h := newHarness(t, 0)
	h.SetNode(fixture.Node("n", "", "rack=1"))
	for _, name := range []string{"a", "b"} {
		loner := fixture.On("n", fixture.Pod(name, ""))
		loner.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{
			RequiredDuringSchedulingIgnoredDuringExecution: []corev1.PodAffinityTerm{{TopologyKey: "rack", LabelSelector: &metav1.LabelSelector{}}},
		}}
		h.SetPod(loner)
	}
	h.SetPod(fixture.Pod("p", ""))
	h.expectDecisions(t, "p: Unschedulable")
	h.DeletePod("a")
	h.expectDecisions(t, "p: Unschedulable")
	h.DeletePod("b")
	h.expectDecisions(t, "p→n")
}
