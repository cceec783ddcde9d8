package moving

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/profile"
)

// stopwatch began with the storm.
type stopwatch struct{ started time.Time }

func (c stopwatch) Now() time.Duration { return time.Since(c.started) }

func (stopwatch) FirstArrival() (time.Duration, bool) { return 0, true }

// bareStage has no server, so its view changes only by hand.
func bareStage(p *profile.Profile) *Stage {
	return &Stage{options: Options{Clock: stopwatch{time.Now()}}, profile: p, patience: time.Minute, view: newView(), groups: newGroups(p)}
}

func TestStepsBeginByTheirTimeAndThenInTheOrderOfTheList(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &profile.Profile{}
		var want [2][]string
		for i := range 40 {
			at, length := 1-i%2, time.Duration(i+1)*time.Second
			p.Steps = append(p.Steps, profile.Step{Do: profile.Sleep, At: metav1.Duration{Duration: time.Duration(at) * time.Second}, For: metav1.Duration{Duration: length}})
			want[at] = append(want[at], fmt.Sprintf("%d: sleep for %v", at, length))
		}
		p.Steps = append(p.Steps, profile.Step{Do: profile.Sleep, At: metav1.Duration{Duration: time.Hour}, Background: true})
		s := bareStage(p)
		ctx, stop := context.WithCancel(t.Context())
		s.conduct(ctx)
		s.steps.Wait()
		stop()
		s.tasks.Wait()
		var got []string
		for _, h := range s.happenings {
			got = append(got, fmt.Sprintf("%v: %s", h.Start, h.Label))
		}
		if !slices.Equal(got, slices.Concat(want[:]...)) || s.clock() != 40*time.Second {
			t.Errorf("after %v: %q", s.clock(), got)
		}
	})
}

func TestTheCellWaitsWhileUnschedulableReplicasAreBeingBound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const replicas = 10
		s := bareStage(&profile.Profile{Deployments: []profile.Deployment{{Name: "web"}}})
		d := s.deployments[0]
		d.scale(replicas, 0)
		var pods []*pod
		for i := range replicas {
			pods = append(pods, &pod{standing: standing{going: true}, group: d.group})
			s.move(pods[i], standing{attempted: true})
		}
		s.tasks.Go(func() {
			for _, p := range pods[1:] {
				time.Sleep(quiet / 2)
				s.locked(func() { s.move(p, standing{node: s.node("back"), ready: true}) })
			}
		})
		err := s.Settle(t.Context(), func(context.Context) error { return nil })
		if left := s.unboundReplicas(); err != nil || left != 1 {
			t.Errorf("ended after %v with %d unbound, and %v", s.clock(), left, err)
		}
		s.tasks.Wait()
	})
}
