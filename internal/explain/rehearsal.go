package explain

import (
	"context"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/schedconfig"
)

// Rehearsal finds out how many pods a cluster takes, by placing them under the default configuration.
type Rehearsal struct{ world *world }

// Rehearse starts from the cluster as it is.
func (s *Snapshot) Rehearse() (*Rehearsal, error) {
	settings, err := schedconfig.Resolve(nil, schedconfig.Host{})
	if err != nil {
		return nil, err
	}
	for pod := range all[*corev1.Pod](s) {
		s.addNamespace(pod.Namespace)
	}
	w, err := newWorld(s, settings)
	return &Rehearsal{w}, err
}

// Place says whether a pod, as an API server stores it, fits without preemption. If so, it stays.
func (r *Rehearsal) Place(ctx context.Context, pod *corev1.Pod) bool {
	return r.world.schedule(ctx, pod) != ""
}
