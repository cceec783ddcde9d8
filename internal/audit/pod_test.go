package audit

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
)

func listens(address string, protocol corev1.Protocol, port int32) podEdit {
	return func(p *corev1.Pod) {
		p.Spec.Containers[0].Ports = []corev1.ContainerPort{{ContainerPort: 80, HostIP: address, Protocol: protocol, HostPort: port}}
	}
}

func TestHostPorts(t *testing.T) {
	http := listens("", "", 80)
	atInit := func(policy *corev1.ContainerRestartPolicy) podEdit {
		return func(p *corev1.Pod) {
			p.Spec.InitContainers = []corev1.Container{{RestartPolicy: policy, Ports: []corev1.ContainerPort{{HostPort: 80}}}}
		}
	}
	checkTwins(t, []twins{
		pair("number", portConflict, http, http, listens("", "", 81)),
		pair("protocol", portConflict, http, listens("", corev1.ProtocolTCP, 80), listens("", corev1.ProtocolUDP, 80)),
		pair("address", portConflict, listens("10.0.0.1", "", 80), listens("0.0.0.0", "", 80), listens("10.0.0.2", "", 80)),
		pair("sidecar", portConflict, http, atInit(new(corev1.ContainerRestartPolicyAlways)), atInit(nil)),
		{"freed", portConflict, func(h *history, faulty bool) {
			h.place("first", "n", http)
			h.offer("p", http)
			inOrder(faulty, func() { h.deletePod("first") }, func() { h.bind("p", "n") })
		}},
	})
}

func TestGates(t *testing.T) {
	checkTwins(t, []twins{{"lifted first", gatedPod, func(h *history, faulty bool) {
		h.offer("p", func(p *corev1.Pod) { p.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "quota"}} })
		inOrder(faulty, func() { h.editPod("p", func(p *corev1.Pod) { p.Spec.SchedulingGates = nil }) }, func() { h.bind("p", "n") })
	}}})
}

func TestWhatASchedulerDoesNotEnforce(t *testing.T) {
	lax := func(p *corev1.Pod) { p.Spec.SchedulerName = "lax" }
	ignoring := func(name string, unchecked Unchecked) twins {
		return twins{name, overCapacity, func(h *history, faulty bool) {
			h.unchecked["lax"] = unchecked
			h.schedule("p", "n", asks("example.com/gpu", "1"), either(faulty, app("web"), lax))
		}}
	}
	checkTwins(t, []twins{
		ignoring("resource", Unchecked{Resources: []string{"example.com/gpu"}}),
		ignoring("resource group", Unchecked{ResourceGroups: []string{"example.com"}}),
		{"a lax rival may have been decided last", portConflict, func(h *history, faulty bool) {
			h.unchecked["lax"] = Unchecked{Filters: []string{"NodePorts"}}
			h.offer("rival", lax, listens("", "", 80))
			inOrder(faulty, func() { h.offer("p", listens("", "", 80)) }, func() { h.bind("rival", "n") })
			h.bind("p", "n")
		}},
	})
}

func ranked(priority int32) podEdit { return func(p *corev1.Pod) { p.Spec.Priority = &priority } }

func (h *history) disrupt(name, reason string) {
	h.editPod(name, func(p *corev1.Pod) {
		p.Status.Conditions = []corev1.PodCondition{
			{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
			{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason},
		}
	})
}

func (h *history) preempt(name string) {
	h.disrupt(name, corev1.PodReasonPreemptionByScheduler)
	h.editPod(name, terminating)
	h.deletePod(name)
}

func TestPreemption(t *testing.T) {
	checkTwins(t, []twins{
		{"strictly higher", needlessPreemption, func(h *history, faulty bool) {
			h.place("victim", "n", ranked(5))
			h.offer("p", ranked(either[int32](faulty, 5, 6)))
			h.preempt("victim")
		}},
		{"policy", needlessPreemption, func(h *history, faulty bool) {
			h.place("victim", "n")
			h.offer("p", ranked(1), func(p *corev1.Pod) {
				p.Spec.PreemptionPolicy = new(either(faulty, corev1.PreemptNever, corev1.PreemptLowerPriority))
			})
			h.preempt("victim")
		}},
		{"pending in the victim's life", needlessPreemption, func(h *history, faulty bool) {
			h.offer("p", ranked(1))
			inOrder(faulty, func() { h.place("victim", "n") }, func() { h.bind("p", "n") })
			h.preempt("victim")
		}},
		{"created too late", needlessPreemption, func(h *history, faulty bool) {
			h.place("victim", "n")
			inOrder(faulty, func() { h.offer("p", ranked(1)) }, func() { h.preempt("victim") })
		}},
	})
}

func TestOnlyDeletedVictimsCountAsPreempted(t *testing.T) {
	h := newHistory()
	for _, name := range []string{"graceful", "abrupt", "spared", "drained"} {
		h.place(name, "n")
	}
	h.offer("p", ranked(1))
	h.preempt("graceful")
	h.disrupt("abrupt", corev1.PodReasonPreemptionByScheduler)
	h.deletePod("abrupt")
	h.disrupt("spared", corev1.PodReasonPreemptionByScheduler)
	h.disrupt("drained", "EvictionByEvictionAPI")
	h.deletePod("drained")
	if report := mustCheck(t, h.evidence()); report.Preempted != 2 || report.Violations != 0 {
		t.Errorf("got %d preempted and %v", report.Preempted, report.Findings)
	}
}
