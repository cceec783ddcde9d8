package topology

import (
	"cmp"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine/internal/fixture"
)

const db = "app=db"

func term(selector, key string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{LabelSelector: selectorOf(selector), TopologyKey: key}
}

func editRules(change func(*corev1.PodAffinity, *corev1.PodAntiAffinity)) edit {
	return func(pod *corev1.Pod) {
		pod.Spec.Affinity = cmp.Or(pod.Spec.Affinity, &corev1.Affinity{PodAffinity: &corev1.PodAffinity{}, PodAntiAffinity: &corev1.PodAntiAffinity{}})
		change(pod.Spec.Affinity.PodAffinity, pod.Spec.Affinity.PodAntiAffinity)
	}
}

func needs(terms ...corev1.PodAffinityTerm) edit {
	return editRules(func(a *corev1.PodAffinity, _ *corev1.PodAntiAffinity) {
		a.RequiredDuringSchedulingIgnoredDuringExecution = terms
	})
}

func avoids(terms ...corev1.PodAffinityTerm) edit {
	return editRules(func(_ *corev1.PodAffinity, a *corev1.PodAntiAffinity) {
		a.RequiredDuringSchedulingIgnoredDuringExecution = terms
	})
}

// prefers takes a negative weight for anti-affinity.
func prefers(weight int32, term corev1.PodAffinityTerm) edit {
	return editRules(func(likes *corev1.PodAffinity, dislikes *corev1.PodAntiAffinity) {
		list := &likes.PreferredDuringSchedulingIgnoredDuringExecution
		if weight < 0 {
			list = &dislikes.PreferredDuringSchedulingIgnoredDuringExecution
		}
		*list = append(*list, corev1.WeightedPodAffinityTerm{Weight: max(weight, -weight), PodAffinityTerm: term})
	})
}

func namespace(name, labels string) *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: fixture.Pairs(labels)}}
}

func TestAffinityFilter(t *testing.T) {
	across := func(selector *metav1.LabelSelector, namespaces ...string) edit {
		t := term(db, host)
		t.NamespaceSelector, t.Namespaces = selector, namespaces
		return avoids(t)
	}
	scattered := given(namespace("red", "team=red"), on("a1", db), on("a2", db, in("red")), on("b1", db, in("blue")))
	checkRules(t, attracting, []rule{
		{name: "a companion's zone", given: given(on("a1", db)), pod: podWith(web, needs(term(db, zone))), want: "fits fits alone alone"},
		{name: "no companion", pod: podWith(web, needs(term(db, zone))), want: "alone alone alone alone"},
		{name: "a companion must match every term", given: given(on("a1", db), on("a1", "tier=1"), on("b1", db+" tier=1")),
			pod: podWith(web, needs(term(db, zone), term("tier=1", host))), want: "alone alone fits alone"},
		{name: "the first of its kind", pod: podWith(web, needs(term(web, zone))), want: "fits fits fits alone"},
		{name: "the first in any zone", given: given(on("c1", web)), pod: podWith(web, needs(term(web, zone))), want: "fits fits fits alone"},
		{name: "the second of its kind", given: given(on("b1", web)), pod: podWith(web, needs(term(web, zone))), want: "alone alone fits alone"},
		{name: "rivals, even terminating", given: given(on("a1", db, terminating), on("c1", db)),
			pod: podWith(web, avoids(term(db, zone))), want: "rival rival fits fits"},
		{name: "any one term makes a rival", given: given(on("a1", db), on("b1", web)),
			pod: podWith(web, avoids(term(db, host), term(web, host))), want: "rival fits rival fits"},
		{name: "a placed pod's ban", given: given(on("a1", db, avoids(term(web, zone))), on("b1", db, in("other"), avoids(term(web, zone)))),
			pod: podWith(web), want: "banned banned fits fits"},
		{name: "the order of reasons", given: given(on("a1", db, avoids(term(web, zone))), on("b1", "tier=1", avoids(term(web, zone)))),
			pod: podWith(web, needs(term(db, zone)), avoids(term("app", host), term("tier", host))), want: "rival banned alone alone"},
		{name: "its own namespace", given: scattered, pod: podWith(web, across(nil)), want: "rival fits fits fits"},
		{name: "listed namespaces", given: scattered, pod: podWith(web, across(nil, "blue")), want: "fits fits rival fits"},
		{name: "listed and selected", given: scattered, pod: podWith(web, across(selectorOf("team=red"), "blue")), want: "fits rival rival fits"},
		{name: "all namespaces", given: scattered, pod: podWith(web, across(selectorOf(""))), want: "rival rival rival fits"},
	})
}

func TestAffinityScore(t *testing.T) {
	const unscored = "fits fits fits fits"
	admirers := given(on("a1", db, needs(term(web, host))), on("b1", db, prefers(4, term(web, host))))
	ignoring := configv1.InterPodAffinityArgs{IgnorePreferredTermsOfExistingPods: true}
	checkRules(t, attracting, []rule{
		{name: "each pod counts", given: given(on("a1", db), on("a2", db), on("b1", db)), pod: podWith(web, prefers(5, term(db, zone))), want: "100 100 50 0"},
		{name: "anti-affinity", given: given(on("a1", db), on("a1", db), on("b1", db)), pod: podWith(web, prefers(-5, term(db, host))), want: "0 100 50 100"},
		{name: "dividing first", given: given(on("a1", db), on("b1", web)),
			pod: podWith(web, prefers(29, term(db, host)), prefers(100, term(web, host))), want: "28 0 100 0"},
		{name: "nothing credited", pod: podWith(web, prefers(5, term(db, zone))), want: unscored},
		{name: "credits that cancel", given: given(on("a1", db)), pod: podWith(web, prefers(5, term(db, zone)), prefers(-5, term(db, zone))), want: "0 0 0 0"},
		{name: "placed pods' terms", given: admirers, pod: podWith(web), want: "25 0 100 0"},
		{name: "a heavier hard weight", given: admirers, pod: podWith(web), want: "100 0 50 0",
			affinity: configv1.InterPodAffinityArgs{HardPodAffinityWeight: new(int32(8))}},
		{name: "no hard weight", given: admirers[:1], pod: podWith(web), want: unscored,
			affinity: configv1.InterPodAffinityArgs{HardPodAffinityWeight: new(int32(0))}},
		{name: "placed pods' terms ignored", given: admirers, pod: podWith(web), want: unscored, affinity: ignoring},
		{name: "but not for a pod with preferences", given: admirers, pod: podWith(web, prefers(1, term("none", host))), want: "25 0 100 0", affinity: ignoring},
	})
}
