package audit

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func TestHardConstraints(t *testing.T) {
	checkTwins(t, []twins{
		{"no such node", missingNode, func(h *history, faulty bool) { h.schedule("p", either(faulty, "ghost", "n")) }},
		{"cordon", cordonedNode, func(h *history, faulty bool) {
			h.editNode("n", cordoned(true))
			h.schedule("p", "n", tolerates(either(faulty, "other", corev1.TaintNodeUnschedulable)))
		}},
		{"NoSchedule", untoleratedTaint, func(h *history, faulty bool) {
			h.editNode("n", tainted(corev1.TaintEffectNoSchedule))
			h.schedule("p", "n", tolerates(either(faulty, "other", "dedicated")))
		}},
		{"NoExecute", untoleratedTaint, func(h *history, faulty bool) {
			h.editNode("n", tainted(either(faulty, corev1.TaintEffectNoExecute, corev1.TaintEffectPreferNoSchedule)))
			h.schedule("p", "n")
		}},
		{"a taint's new value", untoleratedTaint, func(h *history, faulty bool) {
			h.editNode("n", tainted(corev1.TaintEffectNoSchedule))
			h.editNode("n", func(n *corev1.Node) { n.Spec.Taints[0].Value = either(faulty, "web", "db") })
			h.schedule("p", "n", func(p *corev1.Pod) { p.Spec.Tolerations = []corev1.Toleration{{Key: "dedicated", Value: "db"}} })
		}},
		{"selector", unmatchedSelector, func(h *history, faulty bool) {
			h.schedule("p", "n", selects("zone", either(faulty, "b", "a")))
		}},
		{"an empty value needs the label", unmatchedSelector, func(h *history, faulty bool) {
			h.editNode("n", inZone(""))
			h.schedule("p", "n", selects(either(faulty, "rack", "zone"), ""))
		}},
		{"one term suffices", unmatchedAffinity, func(h *history, faulty bool) {
			h.schedule("p", "n", requires(zoneTerm("b"), zoneTerm(either(faulty, "c", "a"))))
		}},
		{"affinity to a name", unmatchedAffinity, func(h *history, faulty bool) {
			h.schedule("p", "n", requires(corev1.NodeSelectorTerm{MatchFields: []corev1.NodeSelectorRequirement{
				{Key: "metadata.name", Operator: corev1.NodeSelectorOpIn, Values: []string{either(faulty, "m", "n")}},
			}}))
		}},
		{"a pod created on its node skips the scheduler", cordonedNode, func(h *history, faulty bool) {
			h.editNode("n", cordoned(true))
			h.place("lost", "ghost")
			if faulty {
				h.schedule("p", "n")
			} else {
				h.offer("p", on("n"), asks("cpu", "64"))
			}
		}},
	})
}

func TestChangesWhileThePodIsPending(t *testing.T) {
	// In each faulty twin, the change is over before the pod exists.
	race := func(change func(*history), pod ...func(*corev1.Pod)) func(*history, bool) {
		return func(h *history, faulty bool) {
			inOrder(faulty, func() { h.offer("p", pod...) }, func() { change(h) })
			h.bind("p", "n")
		}
	}
	edit := func(edit func(*corev1.Node)) func(*history) { return func(h *history) { h.editNode("n", edit) } }
	checkTwins(t, []twins{
		{"deleted", missingNode, race(func(h *history) { h.deleteNode("n") })},
		{"cordoned", cordonedNode, race(edit(cordoned(true)))},
		{"tainted", untoleratedTaint, race(edit(tainted(corev1.TaintEffectNoSchedule)))},
		{"relabelled", unmatchedSelector, race(edit(inZone("b")), selects("zone", "a"))},
		{"shrunk", overCapacity, race(edit(holds("cpu", "1")), asks("cpu", "2"))},
		{"filled directly", overCapacity, race(func(h *history) { h.place("daemon", "n", asks("cpu", "3")) }, asks("cpu", "2"))},
		{"created too late", missingNode, func(h *history, faulty bool) {
			h.offer("p")
			inOrder(faulty, func() { h.addNode("m") }, func() { h.bind("p", "m") })
		}},
		{"tolerated too late", untoleratedTaint, func(h *history, faulty bool) {
			h.editNode("n", tainted(corev1.TaintEffectNoSchedule))
			h.offer("p")
			inOrder(faulty, func() { h.editPod("p", tolerates("dedicated")) }, func() { h.bind("p", "n") })
		}},
		{"one state must meet all constraints", unmatchedSelector, func(h *history, faulty bool) {
			h.offer("p", selects("zone", "b"))
			h.editNode("n", inZone("b"), cordoned(faulty))
			h.editNode("n", cordoned(true))
			h.bind("p", "n")
		}},
	})
}

func TestCapacity(t *testing.T) {
	// Each clean twin fills the node to the brim.
	brim := func(name, all, half, more string) twins {
		return twins{name, overCapacity, func(h *history, faulty bool) {
			h.editNode("n", holds(name, all))
			h.place("first", "n", asks(name, half))
			h.schedule("p", "n", asks(name, either(faulty, more, half)))
		}}
	}
	// Each of these pods needs four CPUs.
	needsFour := func(name string, edit func(*corev1.PodSpec)) twins {
		return twins{name, overCapacity, func(h *history, faulty bool) {
			h.editNode("n", holds("cpu", either(faulty, "3999m", "4")))
			h.schedule("p", "n", asks("cpu", "1"), func(p *corev1.Pod) { edit(&p.Spec) })
		}}
	}
	container := func(cpu string) corev1.Container {
		return corev1.Container{Resources: corev1.ResourceRequirements{Requests: resources("cpu", cpu), Limits: resources("cpu", "9")}}
	}
	sidecar := func(cpu string) corev1.Container {
		c := container(cpu)
		c.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
		return c
	}
	freedBy := func(name string, free func(*history)) twins {
		return twins{name, overCapacity, func(h *history, faulty bool) {
			h.schedule("first", "n", asks("cpu", "4"))
			h.editPod("first", inPhase(corev1.PodRunning))
			h.offer("p", asks("cpu", "4"))
			inOrder(faulty, func() { free(h) }, func() { h.bind("p", "n") })
		}}
	}
	checkTwins(t, []twins{
		brim("cpu", "1", "500m", "501m"),
		brim("memory", "2Ki", "1Ki", "1025"),
		brim("ephemeral-storage", "2Gi", "1Gi", "1025Mi"),
		brim("example.com/gpu", "2", "1", "2"),
		needsFour("containers", func(s *corev1.PodSpec) { s.Containers = append(s.Containers, container("3")) }),
		needsFour("init containers", func(s *corev1.PodSpec) { s.InitContainers = []corev1.Container{container("4"), container("2")} }),
		needsFour("sidecar", func(s *corev1.PodSpec) { s.InitContainers = []corev1.Container{sidecar("3")} }),
		needsFour("init after sidecar", func(s *corev1.PodSpec) { s.InitContainers = []corev1.Container{sidecar("1"), container("3")} }),
		needsFour("overhead", func(s *corev1.PodSpec) { s.Overhead = resources("cpu", "3") }),
		needsFour("pod-level request", func(s *corev1.PodSpec) { s.Resources = new(container("4").Resources) }),
		freedBy("deletion", func(h *history) { h.deletePod("first") }),
		freedBy("success", func(h *history) { h.editPod("first", inPhase(corev1.PodSucceeded)) }),
		freedBy("failure", func(h *history) { h.editPod("first", inPhase(corev1.PodFailed)) }),
		{"pods", overCapacity, func(h *history, faulty bool) {
			h.editNode("n", holds("pods", either(faulty, "1", "2")))
			h.schedule("p", "n")
			h.schedule("q", "n")
		}},
		{"resource that the node lacks", overCapacity, func(h *history, faulty bool) {
			h.schedule("p", "n", asks("example.com/gpu", either(faulty, "1", "0")))
		}},
		{"shortage of what the pod does not ask for", overCapacity, func(h *history, faulty bool) {
			h.place("hog", "n", asks("cpu", "5"))
			h.schedule("p", "n", asks("cpu", either(faulty, "1m", "0"), "memory", "1Gi"))
		}},
		{"room is freed once", overCapacity, func(h *history, faulty bool) {
			h.schedule("first", "n", asks("cpu", "4"))
			h.editPod("first", inPhase(corev1.PodSucceeded))
			h.deletePod("first")
			h.schedule("p", "n", asks("cpu", either(faulty, "5", "4")))
		}},
		{"pods pending together cannot share a place", overCapacity, func(h *history, faulty bool) {
			h.offer("p", asks("cpu", "2"))
			h.offer("q", asks("cpu", either(faulty, "3", "2")))
			h.bind("p", "n")
			h.bind("q", "n")
		}},
		{"decided first, committed last", overCapacity, func(h *history, faulty bool) {
			// The node grows for "late" alone, since "p" does not tolerate the taint that comes with it.
			h.offer("late", asks("cpu", "3"), tolerates("dedicated"))
			h.offer("p", asks("cpu", "3"))
			h.editNode("n", holds("cpu", either(faulty, "5", "6")), tainted(corev1.TaintEffectNoSchedule))
			h.bind("late", "n")
			h.bind("p", "n")
		}},
		{"growth after a rival's binding excuses nothing", overCapacity, func(h *history, faulty bool) {
			h.offer("late", asks("cpu", "3"), tolerates("dedicated"))
			h.offer("p", asks("cpu", "3"))
			inOrder(faulty, func() { h.editNode("n", holds("cpu", "6"), tainted(corev1.TaintEffectNoSchedule)) }, func() { h.bind("late", "n") })
			h.bind("p", "n")
		}},
		{"only a pod still pending can have been decided later", overCapacity, func(h *history, faulty bool) {
			h.offer("old", asks("cpu", "2"))
			h.place("daemon", "n", asks("cpu", "1"))
			inOrder(faulty, func() { h.offer("p", asks("cpu", "2")) }, func() { h.bind("old", "n") })
			h.bind("p", "n")
		}},
	})
}
