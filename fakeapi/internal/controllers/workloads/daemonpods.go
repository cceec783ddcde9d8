package workloads

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
)

// daemonPod is a DaemonSet's pod, before it is pinned to a node.
type daemonPod struct {
	*corev1.Pod
	affinity nodeaffinity.RequiredNodeAffinity
}

func newDaemonPod(set *appsv1.DaemonSet, hash string) daemonPod {
	pod := podFrom(set, &set.Spec.Template)
	metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.DefaultDaemonSetUniqueLabelKey, hash)
	tolerate := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			added := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			pod.Spec.Tolerations = append(slices.DeleteFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return added.MatchToleration(&t) }), added)
		}
	}
	tolerate(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if pod.Spec.HostNetwork {
		tolerate(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
	return daemonPod{pod, nodeaffinity.GetRequiredNodeAffinity(pod)}
}

// fits says whether a node, which may be nil, should get a pod, and whether it may keep one.
func (p daemonPod) fits(node *corev1.Node) (gets, keeps bool) {
	if node == nil || p.Spec.NodeName != "" && p.Spec.NodeName != node.Name {
		return false, false
	}
	if matches, _ := p.affinity.Match(node); !matches {
		return false, false
	}
	tolerates := func(effect corev1.TaintEffect) bool {
		hasEffect := func(t *corev1.Taint) bool { return t.Effect == effect }
		_, repelled := schedulinghelpers.FindMatchingUntoleratedTaint(klog.Logger{}, node.Spec.Taints, p.Spec.Tolerations, hasEffect, false)
		return !repelled
	}
	keeps = tolerates(corev1.TaintEffectNoExecute)
	return keeps && tolerates(corev1.TaintEffectNoSchedule), keeps
}

// pinnedTo leaves the binding to the scheduler, which may have to preempt.
func (p daemonPod) pinnedTo(node string) *corev1.Pod {
	pod := p.DeepCopy()
	pod.Spec.Affinity = cmp.Or(pod.Spec.Affinity, &corev1.Affinity{})
	pod.Spec.Affinity.NodeAffinity = cmp.Or(pod.Spec.Affinity.NodeAffinity, &corev1.NodeAffinity{})
	pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution = &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{{
		MatchFields: []corev1.NodeSelectorRequirement{{Key: metav1.ObjectNameField, Operator: corev1.NodeSelectorOpIn, Values: []string{node}}},
	}}}
	return pod
}

// target is the node that a pod is bound or pinned to, or empty.
func (m *member) target() string {
	if node := stored.Node(m.pod); node != "" {
		return node
	}
	var required corev1.NodeSelector
	_ = required.Unmarshal(podNodeAffinity.Bytes(m.pod)) // The store encoded it.
	for _, term := range required.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}
