package budgets

import (
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// budgets follows no pods while there is no budget.
type budgets struct {
	reconcile.Agenda
	store      *store.Store
	registry   *registry.Registry
	budgetFeed *reconcile.Feed
	all        map[keyspace.ObjectKey]*budget

	// These are nil while there is no budget, and start afresh when the selectors change.
	podFeed    *reconcile.Feed
	ownerFeeds []*reconcile.Feed
	index      budgetIndex
}

type budget struct {
	*policyv1.PodDisruptionBudget
	tally
	key keyspace.ObjectKey
}

// New returns the controller.
func New(s *store.Store, r *registry.Registry) reconcile.Controller {
	return &budgets{store: s, registry: r, budgetFeed: reconcile.NewFeed(s, "poddisruptionbudgets"), all: map[keyspace.ObjectKey]*budget{}}
}

func (b *budgets) Feeds() []*reconcile.Feed {
	if b.podFeed == nil {
		return []*reconcile.Feed{b.budgetFeed}
	}
	return append([]*reconcile.Feed{b.budgetFeed, b.podFeed}, b.ownerFeeds...)
}

// Plan reads budgets before pods, and writes to the version that it read. An eviction
// in between makes that write stale, and an earlier one shows in the pods or in disruptedPods.
func (b *budgets) Plan(now time.Time) ([][]registry.Write, error) {
	if err := b.budgetFeed.Drain(b.budgetChanged); err != nil {
		return nil, err
	}
	if len(b.all) == 0 {
		b.Agenda = reconcile.Agenda{}
		return nil, nil
	}
	if b.podFeed == nil {
		b.startCounting()
	}
	if err := b.podFeed.Drain(b.podChanged); err != nil {
		return nil, err
	}
	if err := b.followOwners(); err != nil {
		return nil, err
	}
	return b.Work(now, b.planBudget)
}

func (b *budgets) planBudget(key keyspace.ObjectKey, now time.Time) ([][]registry.Write, error) {
	budget := b.all[key]
	if budget == nil {
		return nil, nil
	}
	updated := *budget.PodDisruptionBudget
	updated.Status = budget.status(b.store, now)
	for _, evicted := range updated.Status.DisruptedPods {
		b.AddAt(key, evicted.Add(evictionTimeout))
	}
	if equality.Semantic.DeepEqual(updated.Status, budget.Status) {
		return nil, nil
	}
	return [][]registry.Write{{{Object: &updated}}}, nil
}

func (b *budgets) budgetChanged(c reconcile.Change) error {
	now, err := reconcile.Decode[policyv1.PodDisruptionBudget](c.After)
	if err != nil {
		return err
	}
	b.Add(c.Key)
	if known := b.all[c.Key]; known != nil && now != nil && equality.Semantic.DeepEqual(known.Spec.Selector, now.Spec.Selector) {
		known.PodDisruptionBudget = now
		return nil
	}
	b.podFeed, b.ownerFeeds, b.index = nil, nil, nil
	if delete(b.all, c.Key); now != nil {
		b.all[c.Key] = &budget{PodDisruptionBudget: now, key: c.Key}
	}
	return nil
}

func (b *budgets) startCounting() {
	b.podFeed, b.index = reconcile.NewFeed(b.store, "pods"), budgetIndex{}
	for _, kind := range scalable {
		b.ownerFeeds = append(b.ownerFeeds, reconcile.NewFeed(b.store, kind.resource))
	}
	for key, budget := range b.all {
		budget.tally = tally{owners: map[owner]int32{}, staying: map[string]bool{}}
		b.index.add(budget)
		b.Add(key)
	}
}

func (b *budgets) followOwners() error {
	rescaled := false
	for _, owners := range b.ownerFeeds {
		err := owners.Drain(func(c reconcile.Change) error {
			rescaled = rescaled || scaleOf(c.Key, c.Before) != scaleOf(c.Key, c.After)
			return nil
		})
		if err != nil {
			return err
		}
	}
	if rescaled {
		for key := range b.all {
			b.Add(key)
		}
	}
	return nil
}

func (b *budgets) podChanged(c reconcile.Change) error {
	_, namespace, name := c.Key.Split()
	count := func(pod []byte, step int32) {
		if pod == nil {
			return
		}
		for budget := range b.index.selecting(namespace, pod) {
			budget.count(name, pod, b.registry.Ready(pod), step)
			b.Add(budget.key)
		}
	}
	count(c.Before, -1)
	count(c.After, +1)
	return nil
}
