package fakeapi_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/apiext"
)

// kubeletCluster has kubelets, and records every version of its pods.
type kubeletCluster struct {
	cluster
	t       *testing.T
	options fakeapi.Options
	watcher watch.Interface
	seen    map[string][]watch.Event
}

func newKubeletCluster(t *testing.T, settings fakeapi.KubeletSettings) *kubeletCluster {
	k := &kubeletCluster{t: t, options: onSharedEtcd(t)}
	k.options.Kubelets, k.options.KubeletSettings = true, settings
	k.boot()
	return k
}

func (k *kubeletCluster) boot() {
	k.cluster, k.seen = start(k.t, k.options, runtime.ContentTypeProtobuf), map[string][]watch.Event{}
	ctx, cancel := context.WithTimeout(k.t.Context(), time.Minute)
	k.t.Cleanup(cancel)
	var err error
	k.watcher, err = k.pods.Watch(ctx, metav1.ListOptions{})
	check(k.t, err)
}

// stageOf is about what kubectl shows as a pod's status.
func stageOf(event watch.Event) string {
	pod := event.Object.(*corev1.Pod)
	switch statuses := pod.Status.ContainerStatuses; {
	case event.Type == watch.Deleted:
		return "Gone"
	case pod.DeletionTimestamp != nil:
		return "Terminating"
	case pod.Status.Reason != "":
		return pod.Status.Reason
	case len(statuses) > 0 && statuses[0].State.Waiting != nil:
		return statuses[0].State.Waiting.Reason
	}
	return string(pod.Status.Phase)
}

// await returns the pod as it first was in one of the stages.
func (k *kubeletCluster) await(name string, stages ...string) *corev1.Pod {
	k.t.Helper()
	for {
		if i := slices.IndexFunc(k.seen[name], func(e watch.Event) bool { return slices.Contains(stages, stageOf(e)) }); i >= 0 {
			return k.seen[name][i].Object.(*corev1.Pod)
		}
		event := <-k.watcher.ResultChan()
		pod, ok := event.Object.(*corev1.Pod)
		if !ok {
			k.t.Fatalf("%s never reached %v, but only %q", name, stages, k.story(name))
		}
		k.seen[pod.Name] = append(k.seen[pod.Name], event)
	}
}

func (k *kubeletCluster) story(name string) string {
	var stages []string
	for _, event := range k.seen[name] {
		stages = append(stages, stageOf(event))
	}
	return strings.Join(stages, " ")
}

// wantStory awaits the last stage, and wants one write for each.
func (k *kubeletCluster) wantStory(name, want string) *corev1.Pod {
	k.t.Helper()
	pod := k.await(name, want[strings.LastIndexByte(want, ' ')+1:])
	if got := k.story(name); got != want {
		k.t.Errorf("%s went through %q, want %q", name, got, want)
	}
	return pod
}

// wantStage is for what must hold once the kubelets have caught up.
func (k *kubeletCluster) wantStage(name, want string) *corev1.Pod {
	k.t.Helper()
	check(k.t, k.Settle(k.t.Context()))
	pod := k.get(k.t, name)
	if got := stageOf(watch.Event{Object: pod}); got != want {
		k.t.Errorf("%s is %s (%s), want %s", name, got, pod.Status.Message, want)
	}
	return pod
}

func (k *kubeletCluster) warningsAbout(pod string) (warnings []string) {
	k.t.Helper()
	events, err := k.core.Events("default").List(k.t.Context(), metav1.ListOptions{FieldSelector: "type=Warning,involvedObject.name=" + pod})
	check(k.t, err)
	for _, event := range events.Items {
		warnings = append(warnings, event.Reason+": "+event.Message)
	}
	return warnings
}

func (k *kubeletCluster) patchNode(name, patch string, subresource ...string) {
	k.t.Helper()
	_, err := k.core.Nodes().Patch(k.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresource...)
	check(k.t, err)
}

func (k *kubeletCluster) patchPod(name, patch string) {
	k.t.Helper()
	_, err := k.pods.Patch(k.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	check(k.t, err)
}

func (k *kubeletCluster) remove(name string) {
	k.t.Helper()
	check(k.t, k.pods.Delete(k.t.Context(), name, metav1.DeleteOptions{}))
}

// kubeletNode has 2 CPUs, 1Gi and the image of newPod.
func kubeletNode(name string, pods int64) *corev1.Node {
	return &corev1.Node{ObjectMeta: named(name), Status: corev1.NodeStatus{
		Capacity: corev1.ResourceList{"cpu": resource.MustParse("2"), "memory": resource.MustParse("1Gi"), "pods": *resource.NewQuantity(pods, resource.DecimalSI)},
		Images:   []corev1.ContainerImage{{Names: []string{"pause:latest"}, SizeBytes: 1 << 20}},
	}}
}

// kubeletPod takes annotations as keys and values in turn.
func kubeletPod(name, node string, annotations ...string) *corev1.Pod {
	pod := newPod(name)
	pod.Spec.NodeName = node
	for pair := range slices.Chunk(annotations, 2) {
		metav1.SetMetaDataAnnotation(&pod.ObjectMeta, pair[0], pair[1])
	}
	return pod
}

func askingFor(pod *corev1.Pod, name corev1.ResourceName, amount string) *corev1.Pod {
	pod.Spec.Containers[0].Resources.Limits = corev1.ResourceList{name: resource.MustParse(amount)}
	return pod
}

func reportsReady(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

func TestKubeletsTellEachStoryInFewWrites(t *testing.T) {
	k := newKubeletCluster(t, fakeapi.KubeletSettings{})
	job := kubeletPod("job", "n")
	job.OwnerReferences = []metav1.OwnerReference{{APIVersion: "batch/v1", Kind: "Job", Name: "absent", UID: "1"}}
	k.add(t, kubeletNode("n", 110), job, kubeletPod("server", "n"),
		kubeletPod("instant", "n", apiext.LifetimeAnnotation, "0s"),
		kubeletPod("slow", "n", apiext.StartTimeAnnotation, "10ms..20ms", apiext.LifetimeAnnotation, "exp(5ms)", apiext.FailShareAnnotation, "1"),
	)
	k.wantStory("instant", "Pending Running Succeeded")
	k.wantStory("job", "Pending Running Succeeded")
	failed := k.wantStory("slow", "Pending ContainerCreating Running Failed")
	if end := failed.Status.ContainerStatuses[0].State.Terminated; end == nil || end.ExitCode != 1 || reportsReady(failed) {
		t.Errorf("a failed pod has the status %+v", failed.Status)
	}
	k.wantStory("server", "Pending Running")
	server := k.wantStage("server", "Running")
	if s := server.Status; !reportsReady(server) || s.PodIP == "" || s.PodIP == k.get(t, "job").Status.PodIP || s.HostIP == "" || s.StartTime == nil || !s.ContainerStatuses[0].Ready {
		t.Errorf("a running pod has the status %+v", s)
	}
	k.remove("server")
	k.wantStory("server", "Pending Running Terminating Gone")
}

func TestKubeletsStopPodsWithinTheirGracePeriods(t *testing.T) {
	k := newKubeletCluster(t, fakeapi.KubeletSettings{})
	stubborn, patient, held := kubeletPod("stubborn", "n", apiext.StopTimeAnnotation, "1h"), kubeletPod("patient", "n", apiext.StopTimeAnnotation, "1h"), kubeletPod("held", "n")
	stubborn.Spec.TerminationGracePeriodSeconds, patient.Spec.TerminationGracePeriodSeconds = new(int64(1)), new(int64(7200))
	held.Finalizers = []string{"example.com/hold"}
	k.add(t, kubeletNode("n", 3), stubborn, patient, held, kubeletPod("nowhere", "missing"))
	for _, name := range []string{"stubborn", "patient", "held", "nowhere"} {
		k.remove(name)
	}
	k.wantStory("stubborn", "Pending Running Terminating Gone")
	k.wantStory("nowhere", "Pending Terminating Gone")
	if pod := k.wantStage("held", "Terminating"); pod.Status.Phase != corev1.PodSucceeded {
		t.Errorf("a stopped pod that a finalizer holds is %s", pod.Status.Phase)
	}
	k.wantStage("patient", "Terminating")
	// Only the pod that is still stopping holds its room.
	k.add(t, kubeletPod("a", "n"), kubeletPod("b", "n"), kubeletPod("c", "n"))
	k.wantStage("b", "Running")
	k.wantStage("c", "OutOfpods")
}

func TestKubeletsRunNothingWithoutAReadyNode(t *testing.T) {
	k := newKubeletCluster(t, fakeapi.KubeletSettings{})
	k.add(t, kubeletPod("z-first", "n"), kubeletPod("second", "n"), kubeletPod("a-third", "n"))
	k.wantStage("z-first", "Pending")
	k.add(t, kubeletNode("n", 2))
	k.wantStage("z-first", "Running")
	k.wantStage("a-third", "OutOfpods")
	node, err := k.core.Nodes().Get(t.Context(), "n", metav1.GetOptions{})
	if check(t, err); len(node.Status.Conditions) != 1 || node.Status.Conditions[0].Status != corev1.ConditionTrue {
		t.Errorf("a node created without conditions has %v", node.Status.Conditions)
	}

	const readiness = `{"status":{"conditions":[{"type":"Ready","status":%q}]}}`
	k.patchNode("n", fmt.Sprintf(readiness, "Unknown"), "status")
	k.remove("second")
	k.await("second", "Gone")
	k.add(t, kubeletPod("late", "n"))
	k.wantStage("late", "Pending")
	if reportsReady(k.get(t, "z-first")) {
		t.Error("a pod is ready on a node that is not")
	}
	k.patchNode("n", fmt.Sprintf(readiness, "True"), "status")
	k.wantStage("late", "Running")
	if !reportsReady(k.get(t, "z-first")) {
		t.Error("a pod did not become ready again with its node")
	}
}

func TestKubeletsWarnOnceOfABadAnnotationAndFollowItsCure(t *testing.T) {
	k := newKubeletCluster(t, fakeapi.KubeletSettings{})
	k.add(t, kubeletNode("n", 110), kubeletPod("typo", "n", apiext.LifetimeAnnotation, "30"))
	k.patchPod("typo", `{"metadata":{"labels":{"touched":"yes"}}}`)
	k.wantStage("typo", "Running")
	if got := k.warningsAbout("typo"); len(got) != 1 || !strings.HasPrefix(got[0], `InvalidAnnotation: podstorm.io/lifetime is ignored: "30" is not a length of time: give`) {
		t.Errorf("warnings: %q", got)
	}
	k.patchPod("typo", `{"metadata":{"annotations":{"podstorm.io/lifetime":"1ms"}}}`)
	k.await("typo", "Succeeded")
}

func TestKubeletsCarryOnAfterARestart(t *testing.T) {
	k := newKubeletCluster(t, fakeapi.KubeletSettings{PullRate: 1})
	pulling := kubeletPod("pulling", "n")
	pulling.Spec.Containers[0].Image = "cold"
	k.add(t, kubeletNode("n", 110), pulling, askingFor(kubeletPod("z-big", "n"), "cpu", "1500m"), kubeletPod("mortal", "n", apiext.LifetimeAnnotation, "1h"), kubeletPod("leaving", "n"))
	k.wantStage("pulling", "ContainerCreating")
	big := k.wantStage("z-big", "Running")

	// Without kubelets, these changes stay unanswered. The last makes the large pod the newest.
	check(t, k.Close())
	k.options.Kubelets = false
	k.boot()
	k.add(t, askingFor(kubeletPod("too-big", "n"), "cpu", "1"), askingFor(kubeletPod("z-first", "n"), "cpu", "400m"), askingFor(kubeletPod("a-second", "n"), "cpu", "400m"))
	k.patchPod("mortal", `{"metadata":{"annotations":{"podstorm.io/lifetime":"1ms"}}}`)
	k.patchPod("z-big", `{"metadata":{"labels":{"touched":"yes"}}}`)

	check(t, k.Close())
	k.options.Kubelets, k.options.KubeletSettings.PullRate = true, 1<<40
	k.boot()
	k.await("mortal", "Succeeded")
	k.wantStage("too-big", "OutOfcpu")
	k.wantStage("a-second", "OutOfcpu")
	addresses := map[string]bool{}
	for _, name := range []string{"pulling", "z-first", "z-big", "leaving"} {
		addresses[k.await(name, "Running").Status.PodIP] = true
	}
	if len(addresses) != 4 || !addresses[big.Status.PodIP] {
		t.Errorf("four running pods have the addresses %v, and one had %s", addresses, big.Status.PodIP)
	}
	k.remove("leaving")
	k.await("leaving", "Gone")
}
