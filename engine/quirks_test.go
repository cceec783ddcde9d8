package engine_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
	"github.com/podstorm/podstorm/engine/plugins"
)

func TestWithNothingToScoreASearchSeeksOneNode(t *testing.T) {
	h := &harness{}
	var err error
	h.Scheduler, err = engine.New(engine.Config{
		Profiles: []engine.Profile{{Plugins: plugins.Default(), Points: map[engine.Point][]string{engine.Score: {}}}},
		Now:      time.Now, Random: rand.New(rand.NewPCG(1, 2)), Output: h,
	})
	if err != nil {
		t.Fatal(err)
	}
	for i := range 9 {
		h.SetNode(fixture.Node(fmt.Sprint(i), "", ""))
	}
	for i := range 3 {
		h.SetPod(fixture.Pod(fmt.Sprint("p", i), ""))
		h.expectDecisions(t, fmt.Sprint("p", i, "→", i))
	}
}

func TestAWhatIfMovesASpreadCountForATerminatingPod(t *testing.T) {
	h := newHarness(t, 0)
	h.SetNode(fixture.Node("n", "", "zone=a"))
	stays, leaves, pod := fixture.Ranked(9, "stays", ""), fixture.Ranked(1, "leaves", ""), fixture.Ranked(5, "p", "")
	stays.Labels, leaves.Labels, pod.Labels = fixture.Pairs("app=a"), fixture.Pairs("app=a"), fixture.Pairs("app=a")
	leaves.DeletionTimestamp = &metav1.Time{}
	pod.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{{
		TopologyKey: "zone", MaxSkew: 1, MinDomains: new(int32(2)), WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: fixture.Selecting("app=a"),
	}}
	h.SetPod(fixture.On("n", stays))
	h.SetPod(fixture.On("n", leaves))
	h.SetPod(pod)
	h.settle()
	expect(t, "evictions", len(h.evictions), 1)
}

func TestEvictingOneOfTwoHoldersFreesASinglePodClaim(t *testing.T) {
	h := newHarness(t, 0)
	h.SetNode(fixture.Node("n", "", ""))
	h.SetObject(&corev1.PersistentVolume{ObjectMeta: metav1.ObjectMeta{Name: "v"}})
	h.SetObject(&corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "c", Annotations: fixture.Pairs("pv.kubernetes.io/bind-completed=yes")},
		Spec:       corev1.PersistentVolumeClaimSpec{VolumeName: "v", AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOncePod}},
	})
	holder := func(priority int32, name string) *corev1.Pod {
		pod := fixture.Ranked(priority, name, "")
		pod.Spec.Volumes = []corev1.Volume{{VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: "c"}}}}
		return pod
	}
	h.SetPod(fixture.On("n", holder(9, "stays")))
	h.SetPod(fixture.On("n", holder(1, "victim")))
	h.SetPod(holder(5, "p"))
	h.settle()
	expect(t, "evictions", len(h.evictions), 1)
}
