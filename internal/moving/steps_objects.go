package moving

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

// createObjects keeps the order of kinds, since one may rest on another. Neighbours of one kind go together.
func (s *Stage) createObjects(ctx context.Context, a *act) error {
	var nodes []*corev1.Node
	for rest := a.Objects; len(rest) > 0; {
		alike := 1
		for alike < len(rest) && resourceOf(rest[alike]) == resourceOf(rest[0]) {
			alike++
		}
		if err := each(ctx, alike, inFlight, func(ctx context.Context, i int) error { return s.create(ctx, copyOf(rest[i])) }); err != nil {
			return err
		}
		rest = rest[alike:]
	}
	for _, object := range a.Objects {
		if node, is := object.(*corev1.Node); is {
			nodes = append(nodes, node)
		}
	}
	return s.awaitNodes(ctx, nodes)
}

func copyOf(object apikinds.Object) apikinds.Object { return object.DeepCopyObject().(apikinds.Object) }

// cycle creates a copy of each object in each round. With Keep, that many such rounds take turns with as many that delete them.
func (s *Stage) cycle(ctx context.Context, a *act) error {
	ticker := time.NewTicker(a.Every.Duration)
	defer ticker.Stop()
	pods := &group{name: string(profile.Cycle)}
	for round := 0; a.Count == 0 || round < a.Count; round++ {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		deletes, serial := a.Keep > 0 && round/a.Keep%2 == 1, round
		if deletes {
			serial -= a.Keep
		}
		for i := range a.Objects {
			object := a.instance(i, serial*len(a.Objects)+i)
			var err error
			switch pod, isPod := object.(*corev1.Pod); {
			case deletes && resourceOf(object) == nodeResource:
				err = s.Remove(ctx, object.GetName())
			case deletes:
				err = s.delete(ctx, resourceOf(object), object.GetNamespace(), object.GetName())
			case isPod:
				err = s.tally(a, s.createPod(ctx, pod, pods))
			default:
				err = s.create(ctx, object)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// instance is a copy of one of a cycle's objects, under a name that is never used again.
func (c cue) instance(i, number int) apikinds.Object {
	// With the rest, this fits the 63 characters of a Service's name.
	const longestPrefix = 40
	object := copyOf(c.Objects[i])
	prefix := cmp.Or(object.GetName(), string(profile.Cycle))
	prefix = strings.TrimRight(prefix[:min(len(prefix), longestPrefix)], "-.")
	if pod, is := object.(*corev1.Pod); is {
		pod = profile.Numbered(pod, number)
		pod.Name = c.podName(prefix, number)
		return pod
	}
	object.SetName(fmt.Sprintf("%s-%s%d-%d", prefix, c.section, c.index, number))
	if node, is := object.(*corev1.Node); is && node.Labels[corev1.LabelHostname] != "" {
		node.Labels[corev1.LabelHostname] = node.Name
	}
	return object
}
