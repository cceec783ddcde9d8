package kubelets

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/protofield"
)

const (
	exitDone, exitError, exitTerminated = 0, 1, 143

	// nodeDown is why a running pod is not ready.
	nodeDown = "NodeNotReady"
)

// report fills in a pod's status.
type report struct {
	*corev1.Pod
	now metav1.Time
}

func (c *controller) reportOn(object *corev1.Pod) report {
	object.Status.ObservedGeneration = object.Generation
	return report{object, metav1.NewTime(c.now)}
}

func (r report) rejected(why *warning) {
	status := &r.Status
	status.Phase, status.Reason, status.Message = corev1.PodFailed, why.reason, "Pod was rejected: "+why.message
	status.StartTime = &r.now
}

func (r report) accepted(hostIP string) {
	if r.Status.StartTime == nil {
		r.Status.StartTime = &r.now
	}
	r.Status.HostIP, r.Status.HostIPs = hostIP, []corev1.HostIP{{IP: hostIP}}
	r.condition(corev1.PodScheduled, true, "")
}

func (r report) creating(hostIP string) {
	r.accepted(hostIP)
	waiting, initialized := "ContainerCreating", len(r.Spec.InitContainers) == 0
	if !initialized {
		waiting = "PodInitializing"
	}
	r.condition(corev1.PodReadyToStartContainers, false, "")
	r.condition(corev1.PodInitialized, initialized, "ContainersNotInitialized")
	r.readiness(false, "ContainersNotReady")
	state := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: waiting}}
	r.Status.InitContainerStatuses, r.Status.ContainerStatuses = statusesOf(r.Spec.InitContainers, state), statusesOf(r.Spec.Containers, state)
}

func (r report) running(hostIP, podIP string) {
	r.accepted(hostIP)
	status := &r.Status
	status.Phase, status.PodIP, status.PodIPs = corev1.PodRunning, podIP, []corev1.PodIP{{IP: podIP}}
	r.condition(corev1.PodReadyToStartContainers, true, "")
	r.condition(corev1.PodInitialized, true, "")
	r.readiness(true, "")
	state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: r.now}}
	status.InitContainerStatuses, status.ContainerStatuses = statusesOf(r.Spec.InitContainers, state), statusesOf(r.Spec.Containers, state)
	for i := range status.InitContainerStatuses {
		if init := &status.InitContainerStatuses[i]; !isSidecar(&r.Spec.InitContainers[i]) {
			r.exit(init, exitDone)
			init.Ready = true
		}
	}
}

func (r report) ended(exitCode int32) {
	phase, reason := corev1.PodSucceeded, "PodCompleted"
	if exitCode != exitDone {
		phase, reason = corev1.PodFailed, "PodFailed"
	}
	r.Status.Phase = phase
	r.condition(corev1.PodReadyToStartContainers, false, "")
	r.readiness(false, reason)
	for i := range r.Status.InitContainerStatuses {
		r.exit(&r.Status.InitContainerStatuses[i], exitDone)
	}
	for i := range r.Status.ContainerStatuses {
		r.exit(&r.Status.ContainerStatuses[i], exitCode)
	}
}

// exit ends a container, if it runs.
func (r report) exit(container *corev1.ContainerStatus, code int32) {
	if container.State.Running == nil {
		return
	}
	end := &corev1.ContainerStateTerminated{ExitCode: code, Reason: "Completed", StartedAt: container.State.Running.StartedAt, FinishedAt: r.now}
	if code != exitDone {
		end.Reason = "Error"
	}
	container.State, container.Ready, container.Started = corev1.ContainerState{Terminated: end}, false, new(false)
}

func statusesOf(containers []corev1.Container, state corev1.ContainerState) []corev1.ContainerStatus {
	statuses, running := make([]corev1.ContainerStatus, len(containers)), state.Running != nil
	for i := range containers {
		statuses[i] = corev1.ContainerStatus{Name: containers[i].Name, Image: listedName(containers[i].Image), State: state, Ready: running, Started: &running}
	}
	return statuses
}

func (r report) readiness(ready bool, whyNot string) {
	r.condition(corev1.PodReady, ready, whyNot)
	r.condition(corev1.ContainersReady, ready, whyNot)
}

func (r report) condition(kind corev1.PodConditionType, holds bool, whyNot string) {
	condition := corev1.PodCondition{Type: kind, Status: corev1.ConditionTrue, LastTransitionTime: r.now}
	if !holds {
		condition.Status, condition.Reason = corev1.ConditionFalse, whyNot
	}
	all := r.Status.Conditions
	i := slices.IndexFunc(all, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		r.Status.Conditions = append(r.Status.Conditions, condition)
		return
	}
	if all[i].Status == condition.Status {
		condition.LastTransitionTime = all[i].LastTransitionTime
	}
	all[i] = condition
}

var (
	podConditionType   = protofield.In[corev1.PodCondition]("type")
	podConditionStatus = protofield.In[corev1.PodCondition]("status")
	podConditionReason = protofield.In[corev1.PodCondition]("reason")
)

// readiness says whether the pod is stored as ready, or as not ready because of its node.
func (p *pod) readiness() (ready, cutOff bool) {
	for condition := range protofield.PodConditions.Each(p.stored) {
		if string(podConditionType.Bytes(condition)) == string(corev1.PodReady) {
			return string(podConditionStatus.Bytes(condition)) == string(corev1.ConditionTrue), string(podConditionReason.Bytes(condition)) == nodeDown
		}
	}
	return false, false
}
