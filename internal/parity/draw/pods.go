package draw

import (
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var dawn = time.Date(2025, time.January, 1, 0, 0, 0, 0, time.UTC)

func residentName(node string, i int) string { return fmt.Sprintf("on-%s-%d", node, i) }

func (d *drawer) pod(name string, size int) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: d.namespace(), Name: name, Labels: d.podLabels()}}
	pod.Spec.Affinity = &corev1.Affinity{}
	d.fillContainers(&pod.Spec, size)
	return pod
}

// addResidents never gives two pods of a node one start time: kube-scheduler's order of such victims is chance.
// In a sequence, where the engine names no ties, no two pods at all share one.
func (d *drawer) addResidents() {
	fewest, most, repels := 0, 4, pick(d, 0, 15, 40)
	switch {
	case d.sequence:
		most, repels = 2, 3
	case d.crowded:
		fewest, most = 2, 6
	}
	unstarted := d.nodeName()
	for n, node := range d.nodes {
		for i, minute := range d.Perm(most)[:d.between(fewest, most)] {
			pod := d.resident(residentName(node.Name, i), node.Name, repels)
			if d.sequence {
				minute = minute*len(d.nodes) + n
			}
			if i > 0 || node.Name != unstarted {
				pod.Status.StartTime = new(metav1.NewTime(dawn.Add(time.Duration(minute) * time.Minute)))
			}
			d.add(pod)
		}
	}
}

func (d *drawer) resident(name, node string, repels int) *corev1.Pod {
	pod := d.pod(name, 700)
	pod.Spec.NodeName, pod.Spec.PriorityClassName = node, pick(d, "", "", "idle", "low", "low", "middle", "high", "top")
	if d.chance(25) {
		d.fillPodAffinity(pod.Spec.Affinity, pod.Labels, repels)
	}
	if d.chance(30) {
		d.mount(pod, d.boundClaims)
	}
	pod.Status.Phase = corev1.PodRunning
	switch d.IntN(30) {
	case 0:
		pod.Status.Phase = pick(d, corev1.PodSucceeded, corev1.PodFailed)
	case 1:
		pod.DeletionTimestamp = new(metav1.NewTime(dawn))
	case 2:
		pod.DeletionTimestamp = new(metav1.NewTime(dawn))
		pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: corev1.PodReasonPreemptionByScheduler}}
		d.draining = append(d.draining, node)
	}
	return pod
}

// addNominees adds pods that fit nowhere and may not preempt, so they keep their nominations.
func (d *drawer) addNominees() {
	for i := range pick(d, 0, 1, 2, 4) {
		pod := d.pod(fmt.Sprint("nominee-", i), 1500)
		pod.Spec.NodeSelector = map[string]string{"pool": "none"}
		pod.Spec.PriorityClassName = pick(d, "high-polite", "top-polite")
		// In a sequence the engine would clear a lower nomination, and kube-scheduler is not let to.
		if !d.sequence && d.chance(40) {
			pod.Spec.PriorityClassName = "low-polite"
		}
		if d.chance(50) {
			d.fillPodAffinity(pod.Spec.Affinity, pod.Labels, 70)
		}
		pod.Status.NominatedNodeName = d.nodeName()
		d.add(pod)
	}
}

func (d *drawer) probe(name string) *corev1.Pod {
	size := pick(d, 200, 600, 1200, 3000)
	if d.sequence {
		size = pick(d, 100, 200, 200, 600, 600, 4000)
	}
	pod := d.pod(name, size)
	pod.Spec.PriorityClassName = pick(d, "", "idle", "low", "middle", "high", "high", "top", "top", "high-polite")
	pod.Spec.Tolerations = several(d, 0, 3, d.toleration)
	if app := pod.Labels["app"]; app != "" && d.chance(50) {
		pod.OwnerReferences = []metav1.OwnerReference{d.owner(app)}
	}
	d.constrain(pod)
	switch {
	case d.chance(2):
		pod.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/quota"}}
	case d.sequence && d.chance(12):
		pod.Status.NominatedNodeName = pick(d, append([]string{d.nodeName(), d.nodeName(), d.nodeName()}, some(d, 3, 3, d.draining...)...)...)
	}
	if d.sequence {
		// Bound probes have no start time, so none may be a victim.
		pod.Spec.PriorityClassName = pick(d, "high", "high", "high", "high-polite")
	}
	return pod
}

func (d *drawer) constrain(pod *corev1.Pod) {
	// A sampled search needs over 100 nodes that fit.
	often := 28
	if d.sequence {
		often = 15
	}
	if d.chance(often / 2) {
		pod.Spec.NodeSelector = pick(d, map[string]string{"pool": pick(d, pools...)}, map[string]string{"disk": "ssd"})
	}
	if d.chance(often) {
		pod.Spec.Affinity.NodeAffinity = d.nodeAffinity()
	}
	if d.chance(often) {
		pod.Spec.TopologySpreadConstraints = d.spreadConstraints(pod.Labels)
	}
	if d.chance(often) {
		d.fillPodAffinity(pod.Spec.Affinity, pod.Labels, 50)
	}
	if d.chance(often) {
		claims := d.boundClaims
		if !d.sequence && d.chance(55) {
			claims = d.otherClaims
		}
		d.mount(pod, claims)
	}
	// Only a failure shows kube-scheduler's reasons, and a pod with few nodes to choose from often fails.
	if d.chance(often / 2) {
		pod.Spec.NodeSelector = map[string]string{corev1.LabelHostname: d.nodeName()}
	}
}
