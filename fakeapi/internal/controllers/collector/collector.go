package collector

import (
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

type collector struct {
	reconcile.Agenda
	store *store.Store
	// feeds has owners before their usual dependents, so that an owner is judged with all that it had made.
	feeds      []*reconcile.Feed
	byKind     map[string]*registry.Resource
	byResource map[string]*registry.Resource

	// dependents has those of each owner, and whether each blocks its deletion.
	dependents map[types.UID]map[keyspace.ObjectKey]bool
	// deleted has the owners that were seen to go, for as long as they have dependents.
	deleted map[types.UID]bool
	// justDeleted has the objects that went in this pass, whose dependents may come in a later feed.
	justDeleted []types.UID
	// terminating has the objects that may be waiting for their dependents.
	terminating map[types.UID]keyspace.ObjectKey
}

// New returns the controller. Any pod can be given a finalizer, so it glances at each change of one.
func New(s *store.Store, _ *registry.Registry) reconcile.Controller {
	c := &collector{
		store: s, byKind: map[string]*registry.Resource{}, byResource: map[string]*registry.Resource{},
		dependents: map[types.UID]map[keyspace.ObjectKey]bool{}, deleted: map[types.UID]bool{}, terminating: map[types.UID]keyspace.ObjectKey{},
	}
	for _, resource := range registry.Resources {
		switch resource.Plural {
		case "events":
			continue
		case "replicasets", "pods", "persistentvolumeclaims":
		default:
			c.feeds = append(c.feeds, reconcile.NewFeed(s, resource.Plural))
		}
		c.byKind[resource.Kind], c.byResource[resource.Plural] = resource, resource
	}
	c.feeds = append(c.feeds, reconcile.NewFeed(s, "replicasets"), reconcile.NewSlowFeed(s, "pods"), reconcile.NewFeed(s, "persistentvolumeclaims"))
	return c
}

func (c *collector) Feeds() []*reconcile.Feed { return c.feeds }

func (c *collector) Plan(now time.Time) ([][]registry.Write, error) {
	for _, feed := range c.feeds {
		if err := feed.Drain(c.changed); err != nil {
			return nil, err
		}
	}
	for _, uid := range c.justDeleted {
		if c.dependents[uid] != nil {
			c.deleted[uid] = true
			c.addDependents(uid)
		}
	}
	c.justDeleted = nil
	return c.Work(now, c.planObject)
}

func (c *collector) changed(change reconcile.Change) error {
	for owner := range stored.Owners(change.After) {
		c.link(change.Key, owner)
		if c.standingOf(change.Key, stored.UID(change.After), owner.Kind(), owner.Name(), owner.UID()) != present {
			c.Add(change.Key)
		}
	}
	for owner := range stored.Owners(change.Before) {
		if key, waits := c.terminating[owner.UID()]; waits {
			c.Add(key)
		}
		if !names(change.After, owner.UID()) {
			c.unlink(change.Key, owner.UID())
		}
	}
	switch {
	case change.After == nil:
		uid := stored.UID(change.Before)
		if delete(c.terminating, uid); !stored.Inert(change.Before) {
			c.justDeleted = append(c.justDeleted, uid)
		}
	case stored.Terminating(change.After) && protofield.Finalizers.Bytes(change.After) != nil:
		uid := stored.UID(change.After)
		if c.terminating[uid] == "" || policyOf(change.Before) != policyOf(change.After) {
			c.addDependents(uid)
		}
		c.terminating[uid] = change.Key
		c.Add(change.Key)
	}
	return nil
}

func names(object []byte, uid types.UID) bool {
	for owner := range stored.Owners(object) {
		if owner.UID() == uid {
			return true
		}
	}
	return false
}

func (c *collector) link(dependent keyspace.ObjectKey, owner stored.Reference) {
	uid := owner.UID()
	if c.dependents[uid] == nil {
		c.dependents[uid] = map[keyspace.ObjectKey]bool{}
	}
	c.dependents[uid][dependent] = owner.Blocks()
}

func (c *collector) unlink(dependent keyspace.ObjectKey, owner types.UID) {
	if delete(c.dependents[owner], dependent); len(c.dependents[owner]) == 0 {
		delete(c.dependents, owner)
		delete(c.deleted, owner)
	}
}

func (c *collector) addDependents(owner types.UID) {
	for key := range c.dependents[owner] {
		c.Add(key)
	}
}
