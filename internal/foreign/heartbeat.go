package foreign

import (
	"context"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/pause"
)

// heartbeatInterval is half of the 40 s or more after which a controller manager gives a silent node up.
const heartbeatInterval = 20 * time.Second

// keepNodesAlive renews a lease for each node, evenly over the interval, until ctx ends.
// It reports no failure: the history shows a node that was given up.
func (c *Cluster) keepNodesAlive(ctx context.Context) {
	var beating sync.WaitGroup
	defer beating.Wait()
	step := heartbeatInterval / time.Duration(len(c.scenario.Nodes))
	for i, node := range c.scenario.Nodes {
		beating.Go(func() {
			var stored header
			for wait := time.Duration(i) * step; pause.For(ctx, wait) == nil; wait = heartbeatInterval {
				now := new(metav1.NowMicro())
				if stored.UID != "" {
					_ = c.patch(ctx, leases, &stored.ObjectMeta, mergePatch{Spec: &patchSpec{RenewTime: now}})
					continue
				}
				raw, _ := c.create(ctx, c.all(leases, ""), &coordinationv1.Lease{
					ObjectMeta: metav1.ObjectMeta{Namespace: corev1.NamespaceNodeLease, Name: node.Name},
					Spec:       coordinationv1.LeaseSpec{HolderIdentity: &node.Name, RenewTime: now},
				}, nil)
				_ = stored.Unmarshal(raw)
			}
		})
	}
}
