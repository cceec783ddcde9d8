package volumes_test

import (
	"errors"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

func (h *harness) expect(pod, want string) {
	h.t.Helper()
	if got := h.states[pod]; !strings.Contains(got, want) || want == "" && got != "" {
		h.t.Fatalf("pod %s is %q; want %q", pod, got, want)
	}
}

func TestAClaimTakesTheSmallestVolumeAndItsPodBindsOnceItIsBound(t *testing.T) {
	h := newHarness(t, manually(volume("large", "9"), volume("small", "3", zone+" In a"), volume("far", "2", zone+" In b"), onC)...)
	h.run()
	written := (<-h.writes).(*pv)
	if written.Name != "small" || written.Spec.ClaimRef.UID != "c" || written.Annotations["pv.kubernetes.io/bound-by-controller"] != "yes" {
		t.Fatalf("wrote %v", written)
	}
	h.answers <- nil
	h.set(written.DeepCopy())
	h.run()
	h.expect("p", "")
	h.set(boundClaim("c", "small"))
	h.await()
	h.expect("p", "bound")
}

func TestTwoProfilesNeverTakeOneVolumeAndAFailedWriteFreesIt(t *testing.T) {
	rival := with(user("rival", "d"), func(p *corev1.Pod) { p.Spec.SchedulerName = "other" })
	h := newHarness(t, manually(volume("v", "2"), onC, rival)...)
	h.run()
	h.expect("rival", noVolume)
	<-h.writes
	h.answers <- errors.New("refused")
	h.await()
	h.expect("p", `running PreBind plugin "VolumeBinding": refused`)
	if got := (<-h.writes).(*pv).Spec.ClaimRef.Name; got != "d" {
		t.Errorf("the volume went to %s; want d", got)
	}
}

func TestPodsThatShareAClaimFollowItsSelectedNode(t *testing.T) {
	h := newHarness(t, class(driver), claim("c", "1"), onC)
	h.run()
	if got := (<-h.writes).GetAnnotations()[selectedNode]; got != "n" {
		t.Fatalf("selected %q", got)
	}
	h.answers <- nil
	h.set(node("m", "a"), user("second", "c"))
	h.run()
	h.set(boundClaim("c", "made"), setAside(volume("made", "1", corev1.LabelHostname+" In n"), "c"))
	for len(h.states) < 2 {
		h.await()
	}
	h.expect("p", "bound")
	h.expect("second", "bound")
	if len(h.writes) > 0 {
		t.Errorf("also wrote %v", <-h.writes)
	}
}

func TestABindingThatCanNoLongerSucceedFailsAtOnce(t *testing.T) {
	for want, test := range map[string]struct{ given, then objects }{
		`ClaimRef got reset for pv "v"`:               {manually(volume("v", "2")), objects{volume("v", "2")}},
		`provisioning failed for PVC "c"`:             {objects{class(driver), claim("c", "1")}, objects{claim("c", "1")}},
		`pv "v" node affinity doesn't match node "n"`: {objects{class(driver), claim("c", "1")}, objects{setAside(volume("v", "1", zone+" In b"), "c"), boundClaim("c", "v")}},
	} {
		h := newHarness(t, append(test.given, onC)...)
		h.answers <- nil
		h.run()
		h.set(test.then...)
		h.await()
		h.expect("p", want)
	}
}

func TestARejectedPodWakesOnlyForWhatMayHelp(t *testing.T) {
	setting := func(object metav1.Object) func(*harness) { return func(h *harness) { h.set(object) } }
	for name, help := range map[string]func(*harness){
		"GCE disk, one writer":  func(h *harness) { h.DeletePod("q") },
		"exclusive claim, used": func(h *harness) { h.DeletePod("q") },
		"no claim":              setting(claim("c", "1")),
		"no class":              setting(class(driver)),
		"no volume":             setting(volume("v", "1")),
		"bound far away":        setting(node("n", "b")),
		"ephemeral, no claim":   setting(claim("p-a", "1")),
		"too small":             setting(volume("w", "2")),
		"capacity far away":     setting(capacity("2", "a")),
		"other zone":            setting(volume("v", "1")),
		"two for a slot":        setting(limit("n", driver, 2)),
		"slot used":             func(h *harness) { h.DeletePod("q") },
		"slot still attached":   func(h *harness) { h.DeleteObject(attachment("w", "n")) },
	} {
		t.Run(name, func(t *testing.T) {
			test := verdicts[name]
			h := newHarness(t, test.given...)
			if name == "exclusive claim, used" {
				h.set(node("m", "b"))
			}
			h.set(test.pod)
			h.run()
			h.expect("p", test.want)

			h.set(node("n", "a"), claim("unrelated", "1"), setAside(volume("taken", "1"), "unrelated"), fixture.On("n", pod("plain")))
			h.DeletePod("plain")
			if h.run() > 0 {
				t.Error("woke for nothing")
			}
			if help(h); h.run() == 0 {
				t.Error("slept through its chance")
			}
		})
	}
}
