package columns

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var podColumns = []column{
	nameColumn, text("Ready"), text("Status"), text("Restarts"), ageColumn,
	wide("IP"), wide("Node"), wide("Nominated Node"), wide("Readiness Gates"),
}

func podRow(pod *corev1.Pod, age string, now time.Time) metav1.TableRow {
	s := summarize(pod)
	ip := pod.Status.PodIP
	if len(pod.Status.PodIPs) > 0 {
		ip = pod.Status.PodIPs[0].IP
	}
	r := row(pod.Name, fmt.Sprintf("%d/%d", s.ready, s.total), s.status, s.restarts.format(now), age,
		orNone(ip), orNone(pod.Spec.NodeName), orNone(pod.Status.NominatedNodeName), readinessGates(pod))
	if message, ended := endings[pod.Status.Phase]; ended {
		r.Conditions = []metav1.TableRowCondition{{Type: metav1.RowCompleted, Status: metav1.ConditionTrue, Reason: string(pod.Status.Phase), Message: message}}
	}
	return r
}

var endings = map[corev1.PodPhase]string{corev1.PodSucceeded: "The pod has completed successfully.", corev1.PodFailed: "The pod failed."}

// podSummary is what the states of a pod's containers come to.
type podSummary struct {
	status       string
	ready, total int
	restarts     restarts
}

func summarize(pod *corev1.Pod) podSummary {
	s := podSummary{status: cmp.Or(pod.Status.Reason, string(pod.Status.Phase)), total: len(pod.Spec.Containers)}
	if condition(pod, corev1.PodScheduled).Reason == corev1.PodReasonSchedulingGated {
		s.status = corev1.PodReasonSchedulingGated
	}
	if sidecars, done := s.addInitContainers(pod); done || holds(pod, corev1.PodInitialized) {
		// From here on, the restarts of init containers that have ended no longer count.
		s.restarts = sidecars
		s.addContainers(pod)
	}
	_, ended := endings[pod.Status.Phase]
	switch {
	case pod.DeletionTimestamp == nil:
	case pod.Status.Reason == "NodeLost":
		s.status = "Unknown"
	case !ended:
		s.status = "Terminating"
	}
	return s
}

// addInitContainers stops at the first one that holds the pod up.
func (s *podSummary) addInitContainers(pod *corev1.Pod) (sidecars restarts, done bool) {
	isSidecar := map[string]bool{}
	for _, container := range pod.Spec.InitContainers {
		if policy := container.RestartPolicy; policy != nil && *policy == corev1.ContainerRestartPolicyAlways {
			isSidecar[container.Name] = true
			s.total++
		}
	}
	for i, container := range pod.Status.InitContainerStatuses {
		s.restarts.add(&container)
		if isSidecar[container.Name] {
			sidecars.add(&container)
		}
		switch state := container.State; {
		case state.Terminated != nil && state.Terminated.ExitCode == 0:
			continue
		case isSidecar[container.Name] && container.Started != nil && *container.Started:
			if container.Ready {
				s.ready++
			}
			continue
		case state.Terminated != nil:
			s.status = "Init:" + whyEnded(state.Terminated)
		case state.Waiting != nil && state.Waiting.Reason != "" && state.Waiting.Reason != "PodInitializing":
			s.status = "Init:" + state.Waiting.Reason
		default:
			s.status = fmt.Sprintf("Init:%d/%d", i, len(pod.Spec.InitContainers))
		}
		return sidecars, false
	}
	return sidecars, true
}

// addContainers goes backwards, so that the first container with something to say has the last word.
func (s *podSummary) addContainers(pod *corev1.Pod) {
	running := false
	for _, container := range slices.Backward(pod.Status.ContainerStatuses) {
		s.restarts.add(&container)
		switch state := container.State; {
		case state.Waiting != nil && state.Waiting.Reason != "":
			s.status = state.Waiting.Reason
		case state.Terminated != nil:
			s.status = whyEnded(state.Terminated)
		case container.Ready && state.Running != nil:
			running = true
			s.ready++
		}
	}
	if s.status == "Completed" && running {
		s.status = "NotReady"
		if holds(pod, corev1.PodReady) {
			s.status = "Running"
		}
	}
}

func whyEnded(state *corev1.ContainerStateTerminated) string {
	if state.Signal != 0 {
		return cmp.Or(state.Reason, fmt.Sprint("Signal:", state.Signal))
	}
	return cmp.Or(state.Reason, fmt.Sprint("ExitCode:", state.ExitCode))
}

type restarts struct {
	count int
	last  time.Time
}

func (r *restarts) add(container *corev1.ContainerStatus) {
	r.count += int(container.RestartCount)
	if ended := container.LastTerminationState.Terminated; ended != nil && ended.FinishedAt.After(r.last) {
		r.last = ended.FinishedAt.Time
	}
}

func (r *restarts) format(now time.Time) string {
	if r.count == 0 || r.last.IsZero() {
		return strconv.Itoa(r.count)
	}
	return fmt.Sprintf("%d (%s ago)", r.count, since(r.last, now))
}

func readinessGates(pod *corev1.Pod) string {
	if len(pod.Spec.ReadinessGates) == 0 {
		return none
	}
	open := 0
	for _, gate := range pod.Spec.ReadinessGates {
		if holds(pod, gate.ConditionType) {
			open++
		}
	}
	return fmt.Sprintf("%d/%d", open, len(pod.Spec.ReadinessGates))
}

func condition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, c := range pod.Status.Conditions {
		if c.Type == kind {
			return c
		}
	}
	return corev1.PodCondition{}
}

func holds(pod *corev1.Pod, kind corev1.PodConditionType) bool {
	return condition(pod, kind).Status == corev1.ConditionTrue
}
