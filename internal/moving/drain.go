package moving

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/result"
)

// Drained is how a drain ended.
type Drained struct {
	Evicted int
	// Empty is false if it gave up. The node is then still cordoned.
	Empty bool
}

// Cordon returns when the view shows it, as Uncordon does.
func (s *Stage) Cordon(ctx context.Context, node string) error { return s.setCordon(ctx, node, true) }

// Uncordon opens a node to new pods again.
func (s *Stage) Uncordon(ctx context.Context, node string) error {
	return s.setCordon(ctx, node, false)
}

func (s *Stage) setCordon(ctx context.Context, name string, cordoned bool) error {
	if err := s.patch(ctx, nodeResource, "", name, fmt.Sprintf(`{"spec":{"unschedulable":%t}}`, cordoned)); err != nil {
		return err
	}
	return s.await(ctx, "cordon yet to show", func() int {
		n := s.node(name)
		return oneIf(n.exists && n.cordoned != cordoned)
	})
}

// drain is one under way.
type drain struct {
	Drained
	// refusedBy has the budget that last refused each pod, and budget the last of all.
	refusedBy map[*pod]string
	budget    string
	// It was blocked from its first refusal until its last eviction or refusal.
	from, to time.Duration
	left     int
}

// Drain cordons a node, evicts its pods under their budgets and waits for them to go. It gives up after patience.
func (s *Stage) Drain(ctx context.Context, node string, patience time.Duration) (Drained, error) {
	started := s.clock()
	d := &drain{refusedBy: map[*pod]string{}, from: never}
	s.locked(func() { s.draining++ })
	defer s.locked(func() {
		if s.draining--; d.from != never {
			s.blocked = append(s.blocked, result.BlockedDrain{
				Node: node, Budget: d.budget, Start: d.from.Seconds(), Seconds: (d.to - d.from).Seconds(), GaveUp: d.left > 0, PodsLeft: d.left,
			})
		}
	})
	if err := s.Cordon(ctx, node); err != nil {
		return d.Drained, err
	}
	for {
		running, stopping, retry := s.tenants(node)
		if d.Empty = len(running)+stopping == 0; d.Empty {
			return d.Drained, nil
		}
		if now := s.clock(); now-started > patience+s.options.Outage {
			if d.left, d.to = len(running)+stopping, now; d.from == never {
				d.from = started
			}
			return d.Drained, nil
		}
		if err := s.evictAll(ctx, d, running); err != nil {
			return d.Drained, err
		}
		if len(d.refusedBy) == 0 {
			retry = glance
		}
		if err := pause.For(ctx, retry); err != nil {
			return d.Drained, err
		}
	}
}

// tenants are the pods that must leave the node. retry keeps the refused evictions of all drains to a few hundred a second.
func (s *Stage) tenants(node string) (running []*pod, stopping int, retry time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for p := range s.node(node).pods {
		switch {
		case p.stays || p.ended:
		case p.going:
			stopping++
		default:
			running = append(running, p)
		}
	}
	slices.SortFunc(running, byName)
	return running, stopping, max(look, time.Duration(s.draining)*glance)
}

func byName(a, b *pod) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// evictAll asks a budget that has refused nothing more in this round.
func (s *Stage) evictAll(ctx context.Context, d *drain, pods []*pod) error {
	spent := map[string]bool{}
	for _, p := range pods {
		if spent[d.refusedBy[p]] {
			continue
		}
		evicted, budget, err := s.evict(ctx, p)
		if err != nil {
			return err
		}
		d.to = s.clock()
		d.Evicted += oneIf(evicted)
		if delete(d.refusedBy, p); budget != "" {
			d.refusedBy[p], spent[budget], d.budget, d.from = budget, true, budget, min(d.from, d.to)
		}
	}
	return nil
}

// Evict makes one attempt. It is false if a budget refuses or the pod is gone, and true once the view shows it going.
func (s *Stage) Evict(ctx context.Context, victim *corev1.Pod) (evicted bool, err error) {
	var p *pod
	s.locked(func() {
		if known := s.pods[objectName{Namespace: victim.Namespace, Name: victim.Name}]; known != nil && !known.going {
			p = known
		}
	})
	if p == nil {
		return false, nil
	}
	if evicted, _, err = s.evict(ctx, p); !evicted {
		return false, err
	}
	return true, s.await(ctx, "eviction yet to show", func() int { return oneIf(!p.going) })
}

func (s *Stage) evict(ctx context.Context, p *pod) (evicted bool, budget string, err error) {
	var again bool
	s.locked(func() { again, p.evicted = p.evicted, true })
	// The view may not show yet what an earlier round did.
	if again {
		return false, "", nil
	}
	err = s.persist(ctx, func(ctx context.Context) error {
		eviction := &policyv1.Eviction{ObjectMeta: metav1.ObjectMeta{Namespace: p.Namespace, Name: p.Name}}
		err := s.request(http.MethodPost, podResource, p.Namespace).Name(p.Name).SubResource("eviction").Body(eviction).Do(ctx).Error()
		if budget = refuser(err, p.Namespace); budget != "" {
			return nil
		}
		return err
	})
	if evicted = err == nil && budget == ""; !evicted {
		s.locked(func() { p.evicted = false })
	}
	return evicted, budget, describe(unlessGone(err), "evict", podResource, p.Namespace, p.Name)
}

// refuser names the budget behind an eviction's error, if there is one.
func refuser(err error, namespace string) string {
	refusal, is := errors.AsType[*apierrors.StatusError](err)
	if !is {
		return ""
	}
	if cause, has := apierrors.StatusCause(err, policyv1.DisruptionBudgetCause); has {
		name, _, _ := strings.Cut(strings.TrimPrefix(cause.Message, "The disruption budget "), " ")
		return namespace + "/" + name
	}
	switch status := refusal.Status(); {
	case apierrors.IsForbidden(err) && status.Details != nil && status.Details.Kind == "poddisruptionbudget":
		return namespace + "/" + status.Details.Name
	case strings.Contains(status.Message, "more than one PodDisruptionBudget"):
		return "several that select one pod"
	}
	return ""
}
