package snapshot

import (
	"context"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/explain"
)

// rehearse finds each ingredient's room by scheduling a pod for each of turns, which indexes mix.
// It returns the turns that fitted. Adding up resources would miss anti-affinity, spread, ports and pools.
func (c *cluster) rehearse(ctx context.Context, shapes []*shape, mix []*ingredient, turns []int) (fitted []int, err error) {
	classes, serial := only[*schedulingv1.PriorityClass](c.objects), 0
	stored := func(s *shape) *corev1.Pod {
		pod := s.template.DeepCopy()
		_ = apidefaults.Priority(pod, slices.Values(classes)) // resolvePriorities has seen to it.
		apidefaults.Pod(pod)
		return pod
	}
	copyOf := func(pod corev1.Pod, node string) *corev1.Pod {
		serial++
		pod.Name, pod.UID, pod.Spec.NodeName = strconv.Itoa(serial), types.UID(strconv.Itoa(serial)), node
		return &pod
	}

	var snapshot explain.Snapshot
	for _, node := range c.nodes {
		snapshot.Add(node.DeepCopy())
	}
	for _, object := range c.objects {
		snapshot.Add(object.DeepCopyObject().(apikinds.Object))
	}
	for _, s := range shapes {
		pod := stored(s)
		for _, p := range s.pods {
			snapshot.Add(copyOf(*pod, p.node))
		}
	}
	rehearsal, err := snapshot.Rehearse()
	if err != nil {
		return nil, err
	}
	templates := make([]*corev1.Pod, len(mix))
	for i, in := range mix {
		templates[i], in.room, in.full = stored(in.shape), 0, false
	}
	for turn, i := range turns {
		switch in := mix[i]; {
		case in.full || ctx.Err() != nil:
		case rehearsal.Place(ctx, copyOf(*templates[i], "")):
			in.room++
			fitted = append(fitted, turn)
		default:
			in.full = true
		}
	}
	return fitted, ctx.Err()
}
