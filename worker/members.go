package worker

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coordinationv1client "k8s.io/client-go/kubernetes/typed/coordination/v1"

	"github.com/podstorm/podstorm/internal/apiext"
)

const (
	teamLabel = apiext.Group + "/team"
	// maxMissed is how many of a worker's own renewals it sees pass before it gives up on a silent peer.
	maxMissed = 6
	// leaseTimeout gives up on a connection that hangs.
	leaseTimeout = 15 * time.Second
	leaveTimeout = time.Second
)

// membership keeps a Lease for this worker. The team is those whose Leases exist.
//
// A peer's silence is measured in this worker's own renewals, as its watch shows
// them. So clocks need not agree, and an outage, a stalled watch or a freeze of
// the observer expires nobody.
type membership struct {
	leases   coordinationv1client.LeaseInterface
	seat     seat
	standing *standing
	missing  chan struct{} // the worker's own Lease is gone

	mu    sync.Mutex
	peers map[string]*peer // this worker included
}

type peer struct {
	lease  *coordinationv1.Lease
	missed int
}

func joinTeam(ctx context.Context, api *client, at seat, s *standing, tasks *sync.WaitGroup) error {
	m := &membership{leases: api.leases.Leases(at.namespace), seat: at, standing: s, missing: make(chan struct{}, 1), peers: map[string]*peer{}}
	lease := &coordinationv1.Lease{
		ObjectMeta: metav1.ObjectMeta{Name: at.worker, Labels: map[string]string{teamLabel: at.team}},
		Spec:       coordinationv1.LeaseSpec{HolderIdentity: &at.worker},
	}
	if err := m.renew(ctx, lease); isFinal(err) {
		return fmt.Errorf("cannot create a Lease in %s; create that namespace, or name another in leaderElection.resourceNamespace: %w", at.namespace, err)
	}
	tasks.Go(func() { m.keep(ctx, lease) })
	tasks.Go(func() {
		resource := coordinationv1.SchemeGroupVersion.WithResource("leases")
		reflectInto(ctx, api, resource, at.namespace, teamLabel+"="+at.team, &coordinationv1.Lease{}, m)
	})
	return nil
}

func (m *membership) keep(ctx context.Context, lease *coordinationv1.Lease) {
	defer m.leave(ctx)
	for failing := false; ; {
		err := m.renew(ctx, lease)
		if err != nil && !failing && ctx.Err() == nil {
			m.seat.log.Warn("cannot renew the lease", "lease", m.seat.namespace+"/"+lease.Name, "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-m.missing:
		case <-time.After(retryAfter(err, renewEvery)):
		}
	}
}

func (m *membership) renew(ctx context.Context, lease *coordinationv1.Lease) error {
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	if lease.Spec.RenewTime = new(metav1.NowMicro()); lease.Spec.AcquireTime != nil {
		if _, err := m.leases.Update(ctx, lease, metav1.UpdateOptions{}); !apierrors.IsNotFound(err) {
			if err == nil {
				m.expel(ctx)
			}
			return err
		}
	}
	lease.Spec.AcquireTime = lease.Spec.RenewTime
	_, err := m.leases.Create(ctx, lease, metav1.CreateOptions{})
	return err
}

// expel deletes the Leases of silent peers. One that fails is tried at the next renewal.
func (m *membership) expel(ctx context.Context) {
	m.mu.Lock()
	var silent []*coordinationv1.Lease
	for _, p := range m.peers {
		if p.missed >= maxMissed {
			silent = append(silent, p.lease)
		}
	}
	m.mu.Unlock()
	for _, lease := range silent {
		unchanged := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{ResourceVersion: &lease.ResourceVersion}}
		if m.leases.Delete(ctx, lease.Name, unchanged) == nil {
			m.seat.log.Warn("gave up on a silent worker", "worker", lease.Name)
		}
	}
}

// leave hands the pods over at once. If it fails, the Lease expires.
func (m *membership) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaveTimeout)
	defer cancel()
	_ = m.leases.Delete(ctx, m.seat.worker, metav1.DeleteOptions{})
}

func (m *membership) Add(object any) error { return m.Update(object) }

func (m *membership) Update(object any) error {
	lease := object.(*coordinationv1.Lease)
	return m.edit(func() {
		if lease.Name == m.seat.worker {
			for _, p := range m.peers {
				p.missed++
			}
		}
		m.peers[lease.Name] = &peer{lease: lease}
	})
}

func (m *membership) Delete(object any) error {
	name := object.(*coordinationv1.Lease).Name
	if name == m.seat.worker {
		select {
		case m.missing <- struct{}{}:
		default:
		}
	}
	return m.edit(func() { delete(m.peers, name) })
}

func (m *membership) Replace(objects []any, _ string) error {
	return m.edit(func() {
		clear(m.peers)
		for _, object := range objects {
			lease := object.(*coordinationv1.Lease)
			m.peers[lease.Name] = &peer{lease: lease}
		}
	})
}

func (*membership) Resync() error { return nil }

// edit publishes the roster after a change. It is by seniority, so that a newcomer does not take the lead.
func (m *membership) edit(change func()) error {
	m.mu.Lock()
	change()
	peers := slices.Collect(maps.Values(m.peers))
	m.mu.Unlock()
	joined := func(p *peer) time.Time { return cmp.Or(p.lease.Spec.AcquireTime, &metav1.MicroTime{}).Time }
	slices.SortFunc(peers, func(a, b *peer) int {
		return cmp.Or(joined(a).Compare(joined(b)), cmp.Compare(a.lease.Name, b.lease.Name))
	})
	r, renewed := standingBy, &metav1.MicroTime{}
	for i, p := range peers {
		if r.members = append(r.members, hashOf(p.lease.Name)); p.lease.Name == m.seat.worker {
			r.place, renewed = i, cmp.Or(p.lease.Spec.RenewTime, renewed)
		}
	}
	// The roster comes first, or the renewal would vouch for the old one.
	m.standing.renewed.CompareAndSwap(nil, &time.Time{})
	m.standing.set(r)
	m.standing.renewed.Store(&renewed.Time)
	return nil
}
