package runner

import (
	"context"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1 "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/podstorm/podstorm/internal/kubeconfig"
)

// hold serves the audited cluster again until ctx ends, so that nothing done to it can touch the result.
func (c *cellRun) hold(outer context.Context, dir string) error {
	ctx, abort := context.WithCancelCause(outer)
	defer abort(nil)
	c.topology.onLoss(abort)
	err := c.cluster.(*ownCluster).startAPI(ctx)
	if err == nil {
		err = dropLeases(ctx, c.topology.kubeconfig())
	}
	if err == nil {
		// kubectl describe has little to say without events.
		err = c.startScheduler(ctx, true)
	}
	if err == nil {
		c.Hold(dir, c.topology.kubeconfig())
		<-ctx.Done()
		if outer.Err() != nil {
			return nil
		}
	}
	return fmt.Errorf("hold the cluster: %w", causeOr(ctx, err))
}

// dropLeases frees the places of the schedulers that were killed, which their successors would wait out.
func dropLeases(ctx context.Context, file string) error {
	access, err := kubeconfig.Load(file, "")
	if err != nil {
		return err
	}
	client, err := coordinationv1.NewForConfig(access.REST)
	if err != nil {
		return err
	}
	leases, err := client.Leases(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, lease := range leases.Items {
		if err := client.Leases(lease.Namespace).Delete(ctx, lease.Name, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}
