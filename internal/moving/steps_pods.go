package moving

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/profile"
)

// planPods counts the pods at once, so that the next barrier waits for them even if they are created in the background.
func (s *Stage) planPods(a *act) func(context.Context, *act) error {
	template, namespaces := s.profile.Templates[a.Template], a.Namespaces
	if len(namespaces) == 0 {
		namespaces = []string{template.Namespace}
	}
	var broods []*group
	for _, namespace := range namespaces {
		broods = append(broods, &group{name: a.Template, template: a.Template, namespace: namespace, unseen: a.Count})
	}
	s.broods = append(s.broods, broods...)
	a.Label = fmt.Sprintf("create %s of %s", counted(a.Count*len(broods), "pod"), a.Template)
	return func(ctx context.Context, a *act) error {
		err := each(ctx, a.Count*len(broods), inFlight, func(ctx context.Context, i int) error {
			brood, number := broods[i/a.Count], i%a.Count
			pod := *profile.Numbered(template, number)
			pod.Namespace, pod.Name, pod.Finalizers = brood.namespace, a.podName(a.Template, number), a.Finalizers
			return s.tally(a, s.createPod(ctx, &pod, brood))
		})
		if err != nil {
			return err
		}
		return s.awaitPods(ctx, broods, a.Until)
	}
}

// podName has dots, which no pod of the storm, of a Deployment or placed beforehand has.
func (c cue) podName(prefix string, number int) string {
	return fmt.Sprintf("%s.%s-%d.%d", prefix, c.section, c.index, number)
}

// tally counts a pod that the step has dealt with, unless err says otherwise.
func (s *Stage) tally(a *act, err error) error {
	s.locked(func() { a.Pods += oneIf(err == nil) })
	return err
}

func (s *Stage) createPod(ctx context.Context, pod *corev1.Pod, g *group) error {
	s.locked(func() { s.own[objectName{Namespace: pod.Namespace, Name: pod.Name}] = g })
	return s.create(ctx, pod)
}

func (s *Stage) awaitPods(ctx context.Context, broods []*group, until profile.Milestone) error {
	return s.await(ctx, "pods not "+string(until), func() (short int) {
		for _, brood := range broods {
			short += brood.short(until)
		}
		return short
	})
}

func (s *Stage) raiseBarrier(a *act) func(context.Context, *act) error {
	broods := slices.DeleteFunc(slices.Clone(s.broods), func(g *group) bool {
		return len(a.Namespaces) > 0 && !slices.Contains(a.Namespaces, g.namespace)
	})
	a.Label = "wait until pods are " + string(a.Until)
	return func(ctx context.Context, a *act) error { return s.awaitPods(ctx, broods, a.Until) }
}

// doomPods takes the pods that exist at this moment.
func (s *Stage) doomPods(a *act) func(context.Context, *act) error {
	var doomed []*pod
	for _, p := range s.pods {
		if p.Namespace == a.Namespace && (a.Template == "" || a.Template == p.group.template) {
			doomed = append(doomed, p)
		}
	}
	slices.SortFunc(doomed, byName)
	a.Label = fmt.Sprintf("delete %s in %s", counted(len(doomed), "pod"), a.Namespace)
	return func(ctx context.Context, a *act) error {
		started := time.Now()
		err := each(ctx, len(doomed), inFlight, func(ctx context.Context, i int) error {
			if a.PerSecond > 0 {
				due := time.Duration(float64(i) / a.PerSecond * float64(time.Second))
				if err := pause.For(ctx, due-time.Since(started)); err != nil {
					return err
				}
			}
			return s.tally(a, s.delete(ctx, podResource, doomed[i].Namespace, doomed[i].Name))
		})
		if err != nil {
			return err
		}
		return s.awaitGoing(ctx, doomed)
	}
}

func (s *Stage) deleteAll(ctx context.Context, pods []*pod) error {
	err := each(ctx, len(pods), inFlight, func(ctx context.Context, i int) error {
		return s.delete(ctx, podResource, pods[i].Namespace, pods[i].Name)
	})
	if err != nil {
		return err
	}
	return s.awaitGoing(ctx, pods)
}

// awaitGoing does not wait for the pods to be gone, which a finalizer may never allow.
func (s *Stage) awaitGoing(ctx context.Context, pods []*pod) error {
	return s.await(ctx, "deletions yet to show", func() int {
		for len(pods) > 0 && pods[0].going {
			pods = pods[1:]
		}
		return len(pods)
	})
}
