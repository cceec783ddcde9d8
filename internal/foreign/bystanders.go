package foreign

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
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
	running, podsErr := list[corev1.Pod](ctx, s.all(pods, ""))
	if err := errors.Join(setsErr, podsErr); err != nil {
		return err
	}
	for _, set := range sets {
		if couldLand(&corev1.Pod{Spec: set.Spec.Template.Spec}, planned) {
			problems = append(problems, fmt.Errorf("the DaemonSet %s/%s tolerates their taint: %s", set.Namespace, set.Name, affinityCure))
		}
	}
	for _, pod := range running {
		switch name := pod.Namespace + "/" + pod.Name; {
		case pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed:
		case pod.Spec.NodeName == "" && couldLand(pod, planned):
			problems = append(problems, fmt.Errorf("the pending pod %s tolerates their taint: %s", name, affinityCure))
		case countsAsDomains(pod, planned):
			problems = append(problems, fmt.Errorf("the topology spread of the pod %s would count them as empty domains, and its next replica could not be placed: set nodeTaintsPolicy: Honor", name))
		}
	}
	if len(problems) > 0 {
		return fmt.Errorf("synthetic nodes would disturb %s (%d reasons):\n%w", s, len(problems), errors.Join(problems[:min(len(problems), mostListed)]...))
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
