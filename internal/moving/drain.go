package moving

import (
	"cmp"
	"context"
	"errors"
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

// slowestRetry is how long kubectl drain waits after a refusal.
const slowestRetry = 5 * time.Second

// drain is one under way. It changes under the stage's lock.
type drain struct {
	Drained
	// refusedBy has the budget that last refused each pod, and budget the last of all.
	refusedBy map[*pod]string
	budget    string
	// It was blocked from its first refusal until its last eviction or refusal.
	from, to time.Duration
	left     int
	gaveUp   bool
}

// Drain cordons a node, evicts its pods under their budgets and waits for them to go. It gives up after patience.
func (s *Stage) Drain(ctx context.Context, node string, patience time.Duration) (Drained, error) {
	started := s.clock()
	deadline := started + patience + s.options.Outage
	d := &drain{refusedBy: map[*pod]string{}, from: never}
	s.locked(func() { s.draining++ })
	defer s.locked(func() {
		if s.draining--; d.from != never {
			s.blocked = append(s.blocked, result.BlockedDrain{
				Node: node, Budget: d.budget, Start: d.from.Seconds(), Seconds: (d.to - d.from).Seconds(), GaveUp: d.gaveUp, PodsLeft: d.left,
			})
		}
	})
	if err := s.Cordon(ctx, node); err != nil {
		return d.Drained, err
	}
	for asked := false; ; asked = true {
		running, stopping, retry := s.tenants(node)
		d.left = len(running) + stopping
		if d.Empty = d.left == 0; d.Empty {
			return d.Drained, nil
		}
		if now := s.clock(); asked && now >= deadline {
			if d.gaveUp, d.to = true, now; d.from == never {
				d.from = started
			}
			return d.Drained, nil
		}
		if err := s.evictAll(ctx, d, running); err != nil {
			return d.Drained, err
		}
		// Waiting for pods to stop takes no request.
		if len(d.refusedBy) == 0 {
			retry /= look / glance
		}
		if err := pause.For(ctx, min(retry, deadline-s.clock())); err != nil {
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
		case p.going || p.evicted:
			stopping++
		default:
			running = append(running, p)
		}
	}
	slices.SortFunc(running, byName)
	return running, stopping, min(slowestRetry, max(look, time.Duration(s.draining)*glance))
}

func byName(a, b *pod) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// evictAll asks for the pods side by side, as kubectl does: one by one, the first replacements
// would be ready before the last pod had left. Those that a budget has refused queue until it refuses again.
func (s *Stage) evictAll(ctx context.Context, d *drain, pods []*pod) error {
	var queues [][]*pod
	queueOf, refusedBy := map[string]int{}, d.refusedBy
	d.refusedBy = map[*pod]string{}
	for _, p := range pods {
		budget := refusedBy[p]
		if i, queued := queueOf[budget]; queued && budget != "" {
			queues[i], d.refusedBy[p] = append(queues[i], p), budget
		} else {
			queueOf[budget], queues = len(queues), append(queues, []*pod{p})
		}
	}
	return each(ctx, len(queues), inFlight, func(ctx context.Context, i int) error {
		for _, p := range queues[i] {
			evicted, budget, err := s.evict(ctx, p)
			if err != nil {
				return err
			}
			if s.locked(func() { d.note(p, evicted, budget, s.clock()) }); budget != "" {
				break
			}
		}
		return nil
	})
}

func (d *drain) note(p *pod, evicted bool, budget string, now time.Duration) {
	d.to, d.Evicted = now, d.Evicted+oneIf(evicted)
	if delete(d.refusedBy, p); budget != "" {
		d.refusedBy[p], d.budget, d.from = budget, budget, min(d.from, now)
	}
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
	if err := s.evictions.Acquire(ctx, 1); err != nil {
		return false, "", context.Cause(ctx)
	}
	defer s.evictions.Release(1)
	var again bool
	s.locked(func() { again, p.evicted = p.evicted, true })
	// A drain and a controller may want the same pod.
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
