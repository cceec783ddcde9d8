package foreign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1helpers "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/podstorm/podstorm/internal/foreign/isolate"
)

const affinityCure = "give it a required node affinity that " + isolate.Label + " DoesNotExist"

// checkBystanders refuses to make nodes that would harm the cluster's own work in spite of their taint.
func (s *Server) checkBystanders(ctx context.Context, planned []*corev1.Node, others []*header) error {
	const mostListed = 5
	var problems []error
	taken := func(name string) bool {
		return slices.ContainsFunc(planned, func(node *corev1.Node) bool { return node.Name == name })
	}
	for _, node := range others {
		if taken(node.Name) {
			problems = append(problems, fmt.Errorf("it has a node %s already: rename the profile's pool", node.Name))
		}
	}
	sets, setsErr := list[appsv1.DaemonSet](ctx, s.all(daemonSets, ""))
	crons, cronsErr := list[batchv1.CronJob](ctx, s.all(cronJobs, ""))
	running, podsErr := list[corev1.Pod](ctx, s.all(pods, ""))
	if err := errors.Join(setsErr, cronsErr, podsErr); err != nil {
		return err
	}
	for _, set := range sets {
		if couldLand(&corev1.Pod{Spec: set.Spec.Template.Spec}, planned) {
			problems = append(problems, fmt.Errorf("the DaemonSet %s/%s tolerates their taint: %s", set.Namespace, set.Name, affinityCure))
		}
	}
	for _, cron := range crons {
		if suspended := cron.Spec.Suspend != nil && *cron.Spec.Suspend; !suspended && couldLand(&corev1.Pod{Spec: cron.Spec.JobTemplate.Spec.Template.Spec}, planned) {
			problems = append(problems, fmt.Errorf("the CronJob %s/%s tolerates their taint: suspend it, or %s", cron.Namespace, cron.Name, affinityCure))
		}
	}
	named := map[types.UID]bool{}
	for _, pod := range running {
		maker := makerOf(pod)
		switch name := pod.Namespace + "/" + pod.Name; {
		case isFinished(pod.Status.Phase):
		case pod.Spec.NodeName == "" && couldLand(pod, planned):
			problems = append(problems, fmt.Errorf("the pending pod %s tolerates their taint: %s", name, affinityCure))
		case maker != nil && !named[maker.UID] && couldLand(pod, planned):
			named[maker.UID] = true
			problems = append(problems, fmt.Errorf("the pod %s tolerates their taint, and the %s %s would make more like it: in its workload's template, %s", name, maker.Kind, maker.Name, affinityCure))
		case countsAsDomains(pod, planned):
			problems = append(problems, fmt.Errorf("the topology spread of the pod %s would count them as empty domains, and its next replica could not be placed: set nodeTaintsPolicy: Honor", name))
		}
	}
	if len(problems) > 0 {
		return fmt.Errorf("synthetic nodes would disturb %s (%d reasons):\n%w", s, len(problems), errors.Join(problems[:min(len(problems), mostListed)]...))
	}
	return nil
}

// makerOf is the controller that would make more such pods, or nil. A DaemonSet
// is judged by its template, and a node's static pods go nowhere else.
func makerOf(pod *corev1.Pod) *metav1.OwnerReference {
	if owner := metav1.GetControllerOfNoCopy(pod); owner != nil && owner.Kind != "DaemonSet" && owner.Kind != "Node" {
		return owner
	}
	return nil
}

func tolerates(pod *corev1.Pod, node *corev1.Node) bool {
	hard := func(taint *corev1.Taint) bool { return taint.Effect != corev1.TaintEffectPreferNoSchedule }
	_, repelled := corev1helpers.FindMatchingUntoleratedTaint(logr.Discard(), node.Spec.Taints, pod.Spec.Tolerations, hard, true)
	return !repelled
}

func selects(pod *corev1.Pod, node *corev1.Node) bool {
	matches, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node) // A scheduler takes a faulty term for no match too.
	return matches
}

func couldLand(pod *corev1.Pod, planned []*corev1.Node) bool {
	return slices.ContainsFunc(planned, func(node *corev1.Node) bool { return tolerates(pod, node) && selects(pod, node) })
}

func countsAsDomains(pod *corev1.Pod, planned []*corev1.Node) bool {
	for _, c := range pod.Spec.TopologySpreadConstraints {
		ignoresTaints := c.NodeTaintsPolicy == nil || *c.NodeTaintsPolicy == corev1.NodeInclusionPolicyIgnore
		ignoresAffinity := c.NodeAffinityPolicy != nil && *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore
		counts := func(node *corev1.Node) bool {
			return node.Labels[c.TopologyKey] != "" && (ignoresTaints || tolerates(pod, node)) && (ignoresAffinity || selects(pod, node))
		}
		if c.WhenUnsatisfiable == corev1.DoNotSchedule && slices.ContainsFunc(planned, counts) {
			return true
		}
	}
	return false
}
