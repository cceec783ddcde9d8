package moving

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
)

// deploy returns when all replicas of all Deployments are available.
func (s *Stage) deploy(ctx context.Context) error {
	err := each(ctx, len(s.deployments), inFlight, func(ctx context.Context, i int) error {
		d := s.deployments[i]
		manifest := s.profile.ManifestOf(d.Deployment, s.options.Point.Nodes)
		s.locked(func() { d.scale(int(*manifest.Spec.Replicas), s.clock()) })
		return s.create(ctx, manifest)
	})
	if err != nil {
		return err
	}
	var first *deployment
	err = s.await(ctx, "pods not ready", func() (short int) {
		for _, d := range s.deployments {
			if short == 0 {
				first = d
			}
			short += max(0, d.replicas-d.available)
		}
		return short
	})
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("the deployment %s did not come up: %w: see that its pods fit the cluster", first.Name, err)
	}
	return err
}

// scale returns when the Deployment has that many pods, ready or not.
func (s *Stage) scale(ctx context.Context, a *act) error {
	d, replicas := s.deployed[a.Deployment], s.Scaled(*a.Replicas)
	d.scaling.Lock()
	defer d.scaling.Unlock()
	s.locked(func() {
		a.Label = fmt.Sprintf("scale %s from %d to %d pods", d.Name, d.replicas, replicas)
		a.Pods = distance(d.replicas, replicas)
		d.scale(replicas, s.clock())
	})
	resource, namespace := appsv1.SchemeGroupVersion.WithResource("deployments"), s.profile.Templates[d.Template].Namespace
	if err := s.patch(ctx, resource, namespace, d.Name, fmt.Sprintf(`{"spec":{"replicas":%d}}`, replicas)); err != nil {
		return err
	}
	return s.await(ctx, "pods yet to come or go", func() int { return distance(len(d.active), replicas) })
}

func distance(a, b int) int { return max(a-b, b-a) }
