package worker_test

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/worker"
)

func (c *testCluster) priority(class string, value int32) func(*corev1.PodSpec) {
	c.t.Helper()
	object := &schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: class}, Value: value}
	_, err := c.all.SchedulingV1().PriorityClasses().Create(c.t.Context(), object, metav1.CreateOptions{})
	c.must(err)
	return func(spec *corev1.PodSpec) { spec.PriorityClassName = class }
}

// addVictim fills the node n with a pod that needs no kubelet to go.
func (c *testCluster) addVictim() {
	c.addPod("victim", func(spec *corev1.PodSpec) { spec.NodeName, spec.TerminationGracePeriodSeconds = "n", new(int64(0)) })
}

// runHeldWorker starts a worker whose deletions wait for release.
func (c *testCluster) runHeldWorker() (release func()) {
	released := make(chan struct{})
	c.runWorker(worker.Options{REST: c.intercept(true, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		select {
		case <-released:
			server.ServeHTTP(w, r)
		case <-c.t.Context().Done():
		}
	}, isDeletion)})
	return func() { close(released) }
}

func (c *testCluster) patchPod(name, patch string) {
	c.t.Helper()
	_, err := c.pods().Patch(c.t.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{})
	c.must(err)
}

func (c *testCluster) awaitNomination(name, node string) *corev1.Pod {
	c.t.Helper()
	return eventually(c, name+" to be nominated for '"+node+"'", func() (*corev1.Pod, bool) {
		pod := c.pod(name)
		return pod, pod.Status.NominatedNodeName == node
	})
}

// preempt starts a worker, and leaves the cluster with one full node.
func preempt(c *testCluster) {
	high := c.priority("high", 10)
	c.addNode("n", "1")
	c.addVictim()
	release := c.runHeldWorker()
	c.addPod("urgent", high)
	urgent := c.awaitNomination("urgent", "n")
	victim := eventually(c, "the victim to be marked", func() (*corev1.Pod, bool) {
		victim := c.pod("victim")
		return victim, slices.ContainsFunc(victim.Status.Conditions, func(c corev1.PodCondition) bool {
			return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue && c.Reason == "PreemptionByScheduler" &&
				c.Message == "default-scheduler: preempting to accommodate a higher priority pod"
		})
	})
	if state := stateOf(c.pod("urgent")); state != noRoom {
		c.t.Errorf("while its victim lives, the preemptor is %q", state)
	}
	release()
	event := c.awaitEvent(victim, "Normal Preempted Preempting 1: Preempted by pod "+string(urgent.UID)+" on node n")
	if event.Related == nil || event.Related.UID != urgent.UID {
		c.t.Errorf("the event is related to %v; want the preemptor", event.Related)
	}
	c.awaitEvent(c.await("urgent", "on n"), "Normal Scheduled Binding 1: Successfully assigned default/urgent to n")
}

func TestPreemptionMarksAndDeletesItsVictim(t *testing.T) { preempt(newCluster(t)) }

func TestAHigherPriorityTakesOverANomination(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "1")
	c.addVictim()
	release := c.runHeldWorker()
	c.addPod("high", c.priority("high", 10))
	c.awaitNomination("high", "n")
	c.addPod("higher", c.priority("higher", 20))
	c.awaitNomination("higher", "n")
	c.awaitNomination("high", "")
	release()
	c.await("higher", "on n")
	c.await("high", noRoom)
}

func isDeletion(r *http.Request) bool { return r.Method == http.MethodDelete }

func TestARefusedEvictionIsTriedAgain(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "1")
	var refused atomic.Bool
	c.runWorker(worker.Options{REST: c.intercept(true, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if refused.Swap(true) {
			server.ServeHTTP(w, r)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}, isDeletion)})
	c.addVictim()
	c.addPod("urgent", c.priority("high", 10))
	c.await("urgent", "on n")
}

func TestANewPodOfTheVictimsNameIsSpared(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "1")
	c.addVictim()
	c.addPod("urgent", c.priority("high", 10))
	replace, answered := sync.OnceFunc(func() {
		c.deletePod("victim")
		c.addPod("victim")
	}), make(chan struct{}, 1)
	c.runWorker(worker.Options{REST: c.intercept(true, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		replace()
		server.ServeHTTP(w, r)
		answered <- struct{}{}
	}, isDeletion)})
	c.await("urgent", "on n")
	<-answered
	c.await("victim", noRoom)
}

func TestAGatedPodWaitsUntilItsGatesAreGone(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "2")
	c.runWorker(worker.Options{})
	c.addPod("gated", func(spec *corev1.PodSpec) { spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "quota"}} })
	c.addPod("later")
	c.awaitEvent(c.pod("later"), "Normal Scheduled")
	if state := stateOf(c.pod("gated")); !strings.HasPrefix(state, "SchedulingGated") || len(c.events()) != 1 {
		t.Errorf("the gated pod is %q, and the events are %v", state, c.events())
	}
	c.patchPod("gated", `{"spec":{"schedulingGates":null}}`)
	c.await("gated", "on n")
}
