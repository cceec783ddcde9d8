package worker

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/podstorm/podstorm/internal/pause"
)

// termSeconds, and a look at either end, keep a takeover within five seconds.
const termSeconds = 4

// election lets one worker lead where bindings are not checked. Its Lease is kube-scheduler's
// kind. client-go's elector is not used, since after a freeze it goes on leading for seconds.
type election struct {
	leases   coordinationv1client.LeaseInterface
	seat     seat
	standing *standing

	seen   *coordinationv1.Lease
	seenAt time.Time // when its version was new, by this worker's clock
}

// standForElection fails if the Lease is out of the worker's reach.
func standForElection(ctx context.Context, api *client, at seat, s *standing, tasks *sync.WaitGroup) error {
	e := &election{leases: api.leases.Leases(at.namespace), seat: at, standing: s}
	if err := e.try(ctx); apierrors.IsForbidden(err) || apierrors.IsNotFound(err) || apierrors.IsInvalid(err) {
		return fmt.Errorf("cannot use the Lease %s/%s; let the user create, get and update it, name another in leaderElection, "+
			"or set leaderElection.leaderElect to false if this is the only worker: %w", at.namespace, at.lease, err)
	}
	if s.roster.Load().place != 0 {
		at.log.Info("standing by", "lease", at.namespace+"/"+at.lease)
	}
	tasks.Go(func() { e.run(ctx) })
	return nil
}

func (e *election) run(ctx context.Context) {
	defer e.resign(ctx)
	var err error
	for pause.For(ctx, retryAfter(err, renewEvery/2)) == nil {
		if e.holder() == e.seat.worker && pause.For(ctx, renewEvery/2) != nil {
			return
		}
		failing := err != nil
		if err = e.try(ctx); err != nil && !failing && ctx.Err() == nil && !apierrors.IsConflict(err) {
			e.seat.log.Warn("cannot reach the lease", "lease", e.seat.namespace+"/"+e.seat.lease, "error", err)
		}
	}
}

func (e *election) holder() string {
	if e.seen == nil {
		return ""
	}
	return *cmp.Or(e.seen.Spec.HolderIdentity, new(""))
}

func (e *election) try(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	lease, err := e.leases.Get(ctx, e.seat.lease, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		lease, err = e.leases.Create(ctx, &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Name: e.seat.lease}}, metav1.CreateOptions{})
	}
	if err != nil {
		return err
	}
	now := time.Now()
	if e.seen == nil || e.seen.ResourceVersion != lease.ResourceVersion {
		e.seen, e.seenAt = lease, now
	}
	claim := lease.DeepCopy()
	if e.holder() != e.seat.worker {
		e.standing.set(standingBy)
		term := time.Duration(*cmp.Or(lease.Spec.LeaseDurationSeconds, new(int32(termSeconds)))) * time.Second
		if e.holder() != "" && now.Sub(e.seenAt) < term {
			return nil
		}
		claim.Spec.AcquireTime = &metav1.MicroTime{Time: now}
	}
	claim.Spec.HolderIdentity, claim.Spec.LeaseDurationSeconds = &e.seat.worker, new(int32(termSeconds))
	claim.Spec.RenewTime = &metav1.MicroTime{Time: now}
	if claim, err = e.leases.Update(ctx, claim, metav1.UpdateOptions{}); err != nil {
		return err
	}
	e.seen = claim
	e.standing.renewed.Store(&now)
	e.standing.set(alone)
	return nil
}

// resign reads the Lease again, since the last renewal may have been cut short. If it fails, the term runs out.
func (e *election) resign(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	var err error
	if e.seen, err = e.leases.Get(ctx, e.seat.lease, metav1.GetOptions{}); err == nil && e.holder() == e.seat.worker {
		e.seen.Spec.HolderIdentity = nil
		_, _ = e.leases.Update(ctx, e.seen, metav1.UpdateOptions{})
	}
}
