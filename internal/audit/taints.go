package audit

import (
	corev1 "k8s.io/api/core/v1"
	schedulinghelpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"
)

const (
	cordonedNode     kind = "cordoned node"
	untoleratedTaint kind = "untolerated taint"
)

var cordonTaint = corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}

func cordonObjection(b binding) string {
	if b.state.cordoned && !b.pod.demand.tolerates(&cordonTaint) {
		return "it is cordoned"
	}
	return ""
}

func taintObjection(b binding) string {
	if taint := b.pod.demand.repellent(b.state); taint != nil {
		return "it has the taint " + taint.ToString()
	}
	return ""
}

// repellent returns a taint that keeps the pod off the node, or nil.
func (d *demand) repellent(state *nodeState) *corev1.Taint {
	for i := range state.taints {
		taint := &state.taints[i]
		hard := taint.Effect == corev1.TaintEffectNoSchedule || taint.Effect == corev1.TaintEffectNoExecute
		if hard && !d.tolerates(taint) {
			return taint
		}
	}
	return nil
}

func (d *demand) tolerates(taint *corev1.Taint) bool {
	// Newer schedulers may honour Gt and Lt, and are not wrong to.
	const comparisons = true
	return schedulinghelpers.TolerationsTolerateTaint(klog.Logger{}, d.tolerations, taint, comparisons)
}
