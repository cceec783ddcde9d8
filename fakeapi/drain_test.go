package fakeapi_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/podstorm/podstorm/internal/testpeer"
)

// protect rolls out an app under a budget.
func (s *site) protect(app string, replicas, minAvailable int32) {
	s.add(s.t, deploymentOf(app, replicas), newBudget(app, policyv1.PodDisruptionBudgetSpec{Selector: ofApp(app), MinAvailable: new(intstr.FromInt32(minAvailable))}))
	s.untilRolledOut(app, int(replicas))
}

func TestConcurrentDrainsKeepMinAvailable(t *testing.T) {
	testpeer.Find(t, "kubectl")
	withAndWithoutKubelets(t, 6, func(t *testing.T, s *site) {
		s.schedule()
		s.add(t, daemonSetOf("agent"))
		s.protect("web", 6, 3)
		extremes := s.extremes("web")
		var drains sync.WaitGroup
		for i := range 6 {
			// Otherwise a pod may move to the next node to be drained, and each move costs kubectl's pause of 5 seconds.
			s.merge(fmt.Sprint("nodes/node-", i), `{"spec":{"unschedulable":true}}`)
		}
		for i := range 6 {
			drains.Go(func() {
				if output, err := s.tryKubectl("", fmt.Sprint("drain --ignore-daemonsets --timeout=2m node-", i)); err != nil {
					t.Errorf("%v\n%s", err, output)
				}
			})
		}
		// Nothing can replace a pod until the drains have spent all that they may.
		until(s, 0, func() int32 { return s.budget(t, "web").Status.DisruptionsAllowed })
		s.add(t, roomyNode("spare"))
		drains.Wait()
		s.untilPods("web", 6, "spec.nodeName=spare")
		if fewest, _ := extremes(); fewest < 3 {
			t.Errorf("only %d pods were serving", fewest)
		}
	})
}

func TestARushOfEvictionsKeepsMinAvailable(t *testing.T) {
	withAndWithoutKubelets(t, 20, func(t *testing.T, s *site) {
		s.schedule()
		s.protect("web", 60, 55)
		extremes := s.extremes("web")
		var evictions sync.WaitGroup
		deadline := time.Now().Add(2 * time.Minute)
		for _, pod := range s.podsOf("web") {
			evictions.Go(func() {
				evict := func() error { return s.pods.EvictV1(t.Context(), &policyv1.Eviction{ObjectMeta: inDefault(pod.Name)}) }
				err := evict()
				for apierrors.IsTooManyRequests(err) && time.Now().Before(deadline) {
					err = evict()
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		evictions.Wait()
		s.untilRolledOut("web", 60)
		if fewest, _ := extremes(); fewest < 55 {
			t.Errorf("only %d pods were serving", fewest)
		}
		until(s, 5, func() int32 { return s.budget(t, "web").Status.DisruptionsAllowed })
	})
}

func TestABudgetWithNothingToSpareBlocksADrain(t *testing.T) {
	testpeer.Find(t, "kubectl")
	withAndWithoutKubelets(t, 1, func(t *testing.T, s *site) {
		s.schedule()
		s.protect("three", 3, 3)
		s.protect("one", 1, 1)
		pods := append(s.podsOf("three"), s.podsOf("one")...)
		s.add(t, roomyNode("spare"))
		output, err := s.tryKubectl("", "drain node-0 --timeout=4s")
		if err == nil || strings.Count(output, "would violate the pod's disruption budget") < len(pods) {
			t.Errorf("the drain ended with %v:\n%s", err, output)
		}
		wantEqual(t, append(s.podsOf("three"), s.podsOf("one")...), pods)
	})
}

func TestABudgetCountsADeploymentOnceAndHonoursDisruptedPods(t *testing.T) {
	s, d := newSite(t, false, 0), deploymentOf("web", 4)
	d.Spec.Template.Spec.NodeName = "node"
	s.add(t, d, newBudget("web", policyv1.PodDisruptionBudgetSpec{Selector: ofApp("web"), MaxUnavailable: new(intstr.FromInt32(2))}))
	// The rollout sticks at three old pods and two new ones, which nothing binds.
	s.merge("deployments/web", `{"spec":{"template":{"spec":{"nodeName":null}}}}`)
	s.untilRollout("web", 5, 2, 3, "ReplicaSetUpdated")
	describe := func() string {
		status := s.budget(t, "web").Status
		return fmt.Sprintf("%d of %d, allows %d, awaits %d", status.CurrentHealthy, status.ExpectedPods, status.DisruptionsAllowed, len(status.DisruptedPods))
	}
	wantEqual(t, describe(), "3 of 4, allows 1, awaits 0")

	// This is what a crash in the midst of an eviction leaves.
	bound := s.podsOf("web", "spec.nodeName=node")
	disrupt := func(ago time.Duration) {
		at := metav1.NewTime(time.Now().Add(-ago)).Format(time.RFC3339)
		s.merge("poddisruptionbudgets/web/status", fmt.Sprintf(`{"status":{"disruptedPods":{%q:%q,"gone":%[2]q}}}`, bound[0].Name, at))
	}
	disrupt(0)
	wantEqual(t, describe(), "2 of 4, allows 0, awaits 1")
	disrupt(2*time.Minute - 2*time.Second)
	until(s, "3 of 4, allows 1, awaits 0", describe)
}
