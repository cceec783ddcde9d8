package controllers

import (
	"maps"
	"slices"
	"time"

	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// budgets keeps the status of disruption budgets. While there is none, it follows no pods.
type budgets struct {
	store      *store.Store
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
	dirty bool
}

func newBudgets(s *store.Store) *budgets {
	return &budgets{store: s, budgetFeed: reconcile.NewFeed(s, "poddisruptionbudgets"), all: map[keyspace.ObjectKey]*budget{}}
}

func (b *budgets) Feeds() []*reconcile.Feed {
	if b.podFeed == nil {
		return []*reconcile.Feed{b.budgetFeed}
	}
	return append([]*reconcile.Feed{b.budgetFeed, b.podFeed}, b.ownerFeeds...)
}

func (b *budgets) Plan(time.Time) (groups [][]registry.Write, err error) {
	if err := b.budgetFeed.Drain(b.budgetChanged); err != nil || len(b.all) == 0 {
		return nil, err
	}
	if b.podFeed == nil {
		b.startCounting()
	}
	if err := b.podFeed.Drain(b.podChanged); err != nil {
		return nil, err
	}
	rescaled := false
	for _, owners := range b.ownerFeeds {
		changed, err := owners.Skip()
		if err != nil {
			return nil, err
		}
		rescaled = rescaled || changed
	}
	for _, key := range slices.Sorted(maps.Keys(b.all)) {
		if budget := b.all[key]; budget.dirty || rescaled {
			budget.dirty = false
			if status := budget.status(b.store); !equality.Semantic.DeepEqual(status, budget.Status) {
				updated := *budget.PodDisruptionBudget
				updated.Status = status
				groups = append(groups, []registry.Write{{Object: &updated}})
			}
		}
	}
	return groups, nil
}

func (b *budgets) budgetChanged(c reconcile.Change) error {
	now, err := reconcile.Decode[policyv1.PodDisruptionBudget](c.After)
	if err != nil {
		return err
	}
	if known := b.all[c.Key]; known != nil && now != nil && equality.Semantic.DeepEqual(known.Spec.Selector, now.Spec.Selector) {
		known.PodDisruptionBudget, known.dirty = now, true
		return nil
	}
	b.podFeed, b.ownerFeeds, b.index = nil, nil, nil
	if delete(b.all, c.Key); now != nil {
		b.all[c.Key] = &budget{PodDisruptionBudget: now}
	}
	return nil
}

func (b *budgets) startCounting() {
	b.podFeed, b.index = reconcile.NewFeed(b.store, "pods"), budgetIndex{}
	for _, kind := range scalable {
		b.ownerFeeds = append(b.ownerFeeds, reconcile.NewFeed(b.store, kind.resource))
	}
	for _, budget := range b.all {
		budget.tally, budget.dirty = tally{owners: map[owner]int32{}}, true
		b.index.add(budget)
	}
}

func (b *budgets) podChanged(c reconcile.Change) error {
	_, namespace, _ := c.Key.Split()
	count := func(pod []byte, step int32) {
		if pod == nil {
			return
		}
		for budget := range b.index.selecting(namespace, pod) {
			budget.count(pod, step)
			budget.dirty = true
		}
	}
	count(c.Before, -1)
	count(c.After, +1)
	return nil
}
