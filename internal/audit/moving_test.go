package audit

import (
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func createdAt(second int64) func(*corev1.Pod) {
	return func(p *corev1.Pod) { p.CreationTimestamp = metav1.Unix(1e9+second, 0) }
}

func TestNewsOfANodeMayComeLateButNotEver(t *testing.T) {
	for want, change := range map[kind]func(*history){
		cordonedNode:     func(h *history) { h.editNode("n", cordoned(true)) },
		untoleratedTaint: func(h *history) { h.editNode("n", tainted(corev1.TaintEffectNoExecute)) },
		missingNode:      func(h *history) { h.deleteNode("n") },
	} {
		for _, c := range []struct {
			second       int64
			beforeListed bool
			accused      bool
		}{{10, false, false}, {12, false, false}, {13, false, true}, {10, true, true}} {
			h := newHistory()
			h.addNode("n")
			h.addNode("other")
			lag := NodeLag{Longest: 2 * time.Second, After: h.head}
			h.schedule("early", "other", createdAt(0))
			if change(h); c.beforeListed {
				lag.After = h.head
			}
			h.schedule("witness", "other", createdAt(10))
			h.schedule("late", "n", createdAt(c.second))
			evidence := h.evidence()
			evidence.NodeLag = lag
			if report := mustCheck(t, evidence); (report.Violations > 0) != c.accused || c.accused && report.Findings[0].kind != want {
				t.Errorf("%s, %+v: got %v", want, c, report.Findings)
			}
		}
	}
}

func TestOnlyThePodsOfTheProfilesDeploymentsAreKnown(t *testing.T) {
	ownedBy := func(uid types.UID) func(*corev1.Pod) {
		return func(p *corev1.Pod) {
			p.OwnerReferences = []metav1.OwnerReference{{Kind: "ReplicaSet", Name: "web-1", UID: uid}}
		}
	}
	for name, c := range map[string]struct {
		tell func(*history)
		want kind
	}{
		"a replica": {func(h *history) { h.createPod("p", ownedBy("web")) }, ""},
		"a name that is drawn again": {func(h *history) {
			h.createPod("p", ownedBy("web"))
			h.deletePod("p")
			h.createPod("p", ownedBy("web"))
		}, ""},
		"a replica that does not fit": {func(h *history) {
			h.createPod("p", ownedBy("web"), asks("cpu", "5"))
			h.editPod("p", on("n"))
		}, overCapacity},
		"another Deployment's":            {func(h *history) { h.createPod("p", ownedBy("other")) }, strangePod},
		"one that only names a known set": {func(h *history) { h.createPod("p", ownedBy("made up")) }, strangePod},
	} {
		h := newHistory()
		h.addNode("n")
		for _, deployment := range []string{"web", "other"} {
			owners := []metav1.OwnerReference{{Kind: "Deployment", Name: deployment}}
			h.put(&appsv1.ReplicaSet{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: deployment + "-1", UID: types.UID(deployment), OwnerReferences: owners}})
		}
		c.tell(h)
		evidence := h.evidence()
		evidence.Deployed = func(_, name string) bool { return name == "web" }
		if report := mustCheck(t, evidence); (report.Violations == 0) != (c.want == "") || c.want != "" && report.Findings[0].kind != c.want {
			t.Errorf("%s: got %v, want %q", name, report.Findings, c.want)
		}
	}
}
