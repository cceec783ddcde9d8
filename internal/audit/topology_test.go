package audit

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type podEdit = func(*corev1.Pod)

func labelled(key, value string) podEdit {
	return func(p *corev1.Pod) { metav1.SetMetaDataLabel(&p.ObjectMeta, key, value) }
}

func app(name string) podEdit { return labelled("app", name) }

func inNamespace(name string) podEdit { return func(p *corev1.Pod) { p.Namespace = name } }

func terminating(p *corev1.Pod) { p.DeletionTimestamp = new(metav1.Unix(1, 0)) }

func selectorOf(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

func spreads(app, key string, maxSkew int, edits ...func(*corev1.TopologySpreadConstraint)) podEdit {
	c := corev1.TopologySpreadConstraint{TopologyKey: key, MaxSkew: int32(maxSkew), WhenUnsatisfiable: corev1.DoNotSchedule, LabelSelector: selectorOf(app)}
	for _, edit := range edits {
		edit(&c)
	}
	return func(p *corev1.Pod) { p.Spec.TopologySpreadConstraints = append(p.Spec.TopologySpreadConstraints, c) }
}

func termOf(app, key string) corev1.PodAffinityTerm {
	return corev1.PodAffinityTerm{TopologyKey: key, LabelSelector: selectorOf(app)}
}

func seeks(terms ...corev1.PodAffinityTerm) podEdit {
	return func(p *corev1.Pod) {
		p.Spec.Affinity = &corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
	}
}

func shuns(terms ...corev1.PodAffinityTerm) podEdit {
	return func(p *corev1.Pod) {
		p.Spec.Affinity = &corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: terms}}
	}
}

// inTwoZones adds the node "m" in zone b to "n" in zone a.
func inTwoZones(name string, want kind, tell func(*history, bool)) twins {
	return twins{name, want, func(h *history, faulty bool) {
		h.addNode("m", inZone("b"))
		tell(h, faulty)
	}}
}

func TestSpread(t *testing.T) {
	type constraint = corev1.TopologySpreadConstraint
	web, even := app("web"), spreads("web", "zone", 1)
	// Each of these ends with a pod going to zone a, which has one already.
	second := func(name string, tell func(h *history, faulty bool) []podEdit) twins {
		return inTwoZones(name, brokenSpread, func(h *history, faulty bool) {
			h.place("first", "n", web, labelled("rev", "1"))
			h.schedule("p", "n", append([]podEdit{web}, tell(h, faulty)...)...)
		})
	}
	with := func(edit func(*constraint), more ...podEdit) []podEdit {
		return append(more, spreads("web", "zone", 1, edit))
	}
	policy := func(honour bool) *corev1.NodeInclusionPolicy {
		return new(either(honour, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore))
	}
	checkTwins(t, []twins{
		second("maxSkew", func(_ *history, faulty bool) []podEdit {
			return []podEdit{spreads("web", "zone", either(faulty, 1, 2))}
		}),
		second("soft", func(_ *history, faulty bool) []podEdit {
			return with(func(c *constraint) { c.WhenUnsatisfiable = either(faulty, corev1.DoNotSchedule, corev1.ScheduleAnyway) })
		}),
		second("an empty selector counts none", func(_ *history, faulty bool) []podEdit {
			return with(func(c *constraint) { c.LabelSelector = either(faulty, c.LabelSelector, &metav1.LabelSelector{}) })
		}),
		second("the pod counts if it matches", func(_ *history, faulty bool) []podEdit { return []podEdit{even, app(either(faulty, "web", "db"))} }),
		second("other namespaces do not count", func(h *history, faulty bool) []podEdit {
			h.place("far", "m", web, inNamespace(either(faulty, "other", namespace)))
			return []podEdit{even}
		}),
		second("terminating pods do not count", func(h *history, faulty bool) []podEdit {
			h.editPod("first", either(faulty, inPhase(corev1.PodRunning), terminating))
			return []podEdit{even}
		}),
		second("minDomains", func(h *history, faulty bool) []podEdit {
			h.place("far", "m", web)
			return with(func(c *constraint) { c.MinDomains = new(either[int32](faulty, 3, 2)) })
		}),
		second("matchLabelKeys", func(_ *history, faulty bool) []podEdit {
			return with(func(c *constraint) { c.MatchLabelKeys = []string{"rev", "absent"} }, labelled("rev", either(faulty, "1", "2")))
		}),
		second("nodeAffinityPolicy", func(_ *history, faulty bool) []podEdit {
			return with(func(c *constraint) { c.NodeAffinityPolicy = either(faulty, policy(false), nil) }, requires(zoneTerm("a")))
		}),
		second("nodeTaintsPolicy", func(h *history, faulty bool) []podEdit {
			h.editNode("m", tainted(corev1.TaintEffectNoSchedule))
			return with(func(c *constraint) { c.NodeTaintsPolicy = either(faulty, nil, policy(true)) })
		}),
		second("a node needs every key to count", func(h *history, faulty bool) []podEdit {
			for _, name := range either(faulty, []string{"n", "m"}, []string{"n"}) {
				h.editNode(name, func(n *corev1.Node) { n.Labels["rack"] = "r" })
			}
			return []podEdit{even, spreads("web", "rack", 9)}
		}),
		second("a pod that is never bound may have been assumed", func(h *history, faulty bool) []podEdit {
			h.offer("ghost", app(either(faulty, "db", "web")))
			h.deletePod("ghost")
			return []podEdit{even}
		}),
		inTwoZones("a domain that appears while the pod waits", brokenSpread, func(h *history, faulty bool) {
			h.place("first", "n", web)
			h.place("far", "m", web)
			inOrder(faulty, func() { h.offer("p", web, even) }, func() { h.addNode("new", inZone("c")) })
			h.bind("p", "n")
		}),
		inTwoZones("commits out of order", brokenSpread, func(h *history, faulty bool) {
			nodes := []string{"n", "n", "n", "m", either(faulty, "n", "m")}
			for i := range nodes {
				h.offer(fmt.Sprint("p", i), web, even)
			}
			for i, node := range nodes {
				h.bind(fmt.Sprint("p", i), node)
			}
		}),
		inTwoZones("the last decision sees the final counts", brokenSpread, func(h *history, faulty bool) {
			h.addNode("l", inZone("c"))
			nodes := []string{"n", "n", "m", either(faulty, "m", "l")}
			for i := range nodes {
				h.offer(fmt.Sprint("p", i), web, even)
			}
			for i, node := range nodes {
				h.bind(fmt.Sprint("p", i), node)
			}
		}),
		{"missing label", missingTopology, func(h *history, faulty bool) {
			h.schedule("p", "n", spreads("web", either(faulty, "rack", "zone"), 1))
		}},
	})
}

func TestPodAffinity(t *testing.T) {
	db, toDB := app("db"), seeks(termOf("db", "zone"))
	checkTwins(t, []twins{
		inTwoZones("domain", brokenPodAffinity, func(h *history, faulty bool) {
			h.schedule("db", "m", db)
			h.schedule("p", either(faulty, "n", "m"), toDB)
		}),
		{"one pod must match all terms", brokenPodAffinity, func(h *history, faulty bool) {
			fast := corev1.PodAffinityTerm{TopologyKey: "zone", LabelSelector: &metav1.LabelSelector{MatchLabels: map[string]string{"disk": "ssd"}}}
			h.place("db", "n", db)
			h.place("fast", "n", labelled("disk", "ssd"), app(either(faulty, "cache", "db")))
			h.schedule("p", "n", seeks(termOf("db", "zone"), fast))
		}},
		{"the first pod must match itself", brokenPodAffinity, func(h *history, faulty bool) {
			h.schedule("p", "n", toDB, app(either(faulty, "web", "db")))
		}},
		inTwoZones("only the first is free to choose", brokenPodAffinity, func(h *history, faulty bool) {
			h.offer("p", db, toDB)
			h.offer("q", db, toDB)
			h.bind("p", "n")
			h.bind("q", either(faulty, "m", "n"))
		}),
		{"gone while the pod waits", brokenPodAffinity, func(h *history, faulty bool) {
			h.place("db", "n", db)
			inOrder(faulty, func() { h.offer("p", toDB) }, func() { h.deletePod("db") })
			h.bind("p", "n")
		}},
		inTwoZones("assumed here, bound elsewhere", brokenPodAffinity, func(h *history, faulty bool) {
			h.offer("db", db)
			inOrder(faulty, func() { h.offer("p", toDB) }, func() { h.bind("db", "m") })
			h.bind("p", "n")
		}),
		inTwoZones("the group moves on before a follower commits", brokenPodAffinity, func(h *history, faulty bool) {
			h.schedule("old", "n", db, toDB)
			inOrder(faulty, func() { h.offer("p", toDB) }, func() {
				h.deletePod("old")
				h.schedule("new", "m", db, toDB)
			})
			h.bind("p", "n")
		}),
		{"missing label", missingTopology, func(h *history, faulty bool) {
			h.schedule("p", "n", db, seeks(termOf("db", either(faulty, "rack", "zone"))))
		}},
	})
}

func TestPodAntiAffinity(t *testing.T) {
	db, noDB := app("db"), shuns(termOf("db", "zone"))
	abroad := func(name string, edit func(term *corev1.PodAffinityTerm, faulty bool)) twins {
		return twins{name, brokenAntiAffinity, func(h *history, faulty bool) {
			h.put(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "other", Labels: map[string]string{"app": "shop"}}})
			h.place("db", "n", db, inNamespace("other"))
			term := termOf("db", "zone")
			edit(&term, faulty)
			h.schedule("p", "n", shuns(term))
		}}
	}
	checkTwins(t, []twins{
		inTwoZones("domain", brokenAntiAffinity, func(h *history, faulty bool) {
			h.addNode("l", inZone(either(faulty, "b", "c")))
			h.place("db", "m", db)
			h.schedule("p", "l", noDB)
		}),
		{"a resident's term", brokenAntiAffinity, func(h *history, faulty bool) {
			h.place("resident", "n", noDB)
			h.schedule("p", "n", app(either(faulty, "db", "web")))
		}},
		{"a node without the key", brokenAntiAffinity, func(h *history, faulty bool) {
			h.place("db", "n", db)
			h.schedule("p", "n", shuns(termOf("db", either(faulty, "zone", "rack"))))
		}},
		abroad("namespaces", func(term *corev1.PodAffinityTerm, faulty bool) {
			term.Namespaces = either(faulty, []string{"other"}, nil)
		}),
		abroad("namespace selector", func(term *corev1.PodAffinityTerm, faulty bool) {
			term.NamespaceSelector = selectorOf(either(faulty, "shop", "bank"))
		}),
		abroad("all namespaces", func(term *corev1.PodAffinityTerm, faulty bool) {
			term.NamespaceSelector = either(faulty, &metav1.LabelSelector{}, nil)
		}),
		{"a terminating pod still repels", brokenAntiAffinity, func(h *history, faulty bool) {
			h.place("db", "n", db)
			h.editPod("db", terminating)
			h.offer("p", noDB)
			inOrder(faulty, func() { h.deletePod("db") }, func() { h.bind("p", "n") })
		}},
		{"placed while the pod waits", brokenAntiAffinity, func(h *history, faulty bool) {
			inOrder(faulty, func() { h.offer("p", noDB) }, func() { h.place("db", "n", db) })
			h.bind("p", "n")
		}},
		{"labelled afterwards", brokenAntiAffinity, func(h *history, faulty bool) {
			h.place("db", "n", app(either(faulty, "db", "web")))
			h.schedule("p", "n", noDB)
			h.editPod("db", db)
		}},
		inTwoZones("a node moves while the pod waits", brokenAntiAffinity, func(h *history, faulty bool) {
			h.place("db", "m", db)
			inOrder(faulty, func() { h.offer("p", noDB) }, func() { h.editNode("m", inZone("a")) })
			h.bind("p", "n")
		}),
	})
}
