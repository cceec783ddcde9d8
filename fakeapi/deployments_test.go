package fakeapi_test

import (
	"fmt"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
)

func deploymentOf(app string, replicas int32) *appsv1.Deployment {
	d := &appsv1.Deployment{ObjectMeta: inDefault(app), Spec: appsv1.DeploymentSpec{Replicas: &replicas, Selector: ofApp(app), Template: templateOf(app)}}
	d.Spec.Template.Annotations = map[string]string{apiext.StartTimeAnnotation: "5ms..30ms", apiext.StopTimeAnnotation: "5ms..30ms"}
	return d
}

// untilRollout waits for a status that is up to date.
func (s *site) untilRollout(name string, replicas, updated, available int, reason string) {
	s.t.Helper()
	until(s, fmt.Sprint(true, replicas, updated, available, reason), func() string {
		d, err := s.client.AppsV1().Deployments("default").Get(s.t.Context(), name, metav1.GetOptions{})
		check(s.t, err)
		reason := ""
		for _, c := range d.Status.Conditions {
			if c.Type == appsv1.DeploymentProgressing {
				reason = c.Reason
			}
		}
		return fmt.Sprint(d.Status.ObservedGeneration == d.Generation, d.Status.Replicas, d.Status.UpdatedReplicas, d.Status.AvailableReplicas, reason)
	})
}

func (s *site) untilRolledOut(name string, replicas int) {
	s.t.Helper()
	s.untilRollout(name, replicas, replicas, replicas, "NewReplicaSetAvailable")
}

func (s *site) replicaSetCount() int {
	sets, err := s.client.AppsV1().ReplicaSets("default").List(s.t.Context(), metav1.ListOptions{})
	check(s.t, err)
	return len(sets.Items)
}

func TestKubectlTakesADeploymentThroughItsLife(t *testing.T) {
	const manifest = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: main, image: pause}]}
`
	withAndWithoutKubelets(t, 3, func(t *testing.T, s *site) {
		wantImages := func(want ...string) {
			t.Helper()
			s.kubectl("", "rollout status deployment/web --timeout=1m")
			until(s, strings.Join(want, " "), func() string {
				var images []string
				for _, pod := range s.podsOf("web", "spec.nodeName!=") {
					images = append(images, pod.Spec.Containers[0].Image)
				}
				return strings.Join(images, " ")
			})
		}
		s.schedule()
		s.kubectl(manifest, "apply -f -")
		s.kubectl("", "wait --for=condition=Available deployment/web --timeout=1m")
		wantImages("pause", "pause", "pause")
		s.kubectl(strings.Replace(manifest, "pause", "pause:2", 1), "apply -f -")
		s.kubectl("", "scale deployment/web --replicas=2")
		wantImages("pause:2", "pause:2")
		s.kubectl("", "rollout undo deployment/web")
		wantImages("pause", "pause")
		wantEqual(t, s.replicaSetCount(), 2)
		s.kubectl("", "delete deployment/web --cascade=foreground --timeout=1m")
		wantEqual(t, []int{len(s.podsOf("web")), s.replicaSetCount()}, []int{0, 0})
	})
}

func TestARolloutStaysWithinItsLimits(t *testing.T) {
	withAndWithoutKubelets(t, 4, func(t *testing.T, s *site) {
		s.schedule()
		d := deploymentOf("web", 10)
		d.Spec.RevisionHistoryLimit = new(int32(1))
		s.add(t, d)
		s.untilRolledOut("web", 10)
		for i, c := range []struct {
			strategy     string
			fewest, most int
		}{
			{`{"rollingUpdate":{"maxSurge":"25%","maxUnavailable":"25%"}}`, 8, 13},
			{`{"rollingUpdate":{"maxSurge":1,"maxUnavailable":0}}`, 10, 11},
			{`{"rollingUpdate":{"maxSurge":0,"maxUnavailable":3}}`, 7, 10},
			{`{"type":"Recreate","rollingUpdate":null}`, 0, 10},
		} {
			extremes := s.extremes("web")
			s.merge("deployments/web", fmt.Sprintf(`{"spec":{"strategy":%s,"template":{"metadata":{"labels":{"round":"%d"}}}}}`, c.strategy, i))
			s.untilRolledOut("web", 10)
			if fewest, most := extremes(); fewest < c.fewest || most > c.most || c.fewest == 0 && fewest > 0 {
				t.Errorf("%s: from %d serving to %d in all, want %d to %d", c.strategy, fewest, most, c.fewest, c.most)
			}
		}
		until(s, 2, s.replicaSetCount)
	})
}

func TestAStuckRolloutKeepsTheOldPodsAndTimesOut(t *testing.T) {
	s := newSite(t, false, 2)
	s.schedule()
	s.add(t, deploymentOf("web", 4))
	s.untilRolledOut("web", 4)
	s.merge("deployments/web", `{"spec":{"paused":true,"progressDeadlineSeconds":1,"template":{"spec":{"nodeSelector":{"no":"such"}}}}}`)
	s.merge("deployments/web", `{"spec":{"replicas":8}}`)
	s.untilRollout("web", 8, 0, 8, "DeploymentPaused")
	s.merge("deployments/web", `{"spec":{"paused":false}}`)
	s.untilRollout("web", 10, 4, 6, "ProgressDeadlineExceeded")
	s.merge("deployments/web", `{"spec":{"template":{"spec":{"nodeSelector":null}}}}`)
	s.untilRolledOut("web", 8)
}

func TestScalingDownAPausedRolloutKeepsTheAvailablePods(t *testing.T) {
	s := newSite(t, false, 2)
	s.schedule()
	s.add(t, deploymentOf("web", 10))
	s.untilRolledOut("web", 10)
	s.merge("deployments/web", `{"spec":{"template":{"spec":{"nodeSelector":{"no":"such"}}}}}`)
	s.untilRollout("web", 13, 5, 8, "ReplicaSetUpdated")
	s.merge("deployments/web", `{"spec":{"paused":true,"replicas":4}}`)
	s.untilRollout("web", 4, 0, 4, "DeploymentPaused")
}
