package workloads

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// keeper sorts pods into the broods of one kind of owner. It follows no pods while there is no such owner.
type keeper struct {
	reconcile.Agenda
	store              *store.Store
	registry           *registry.Registry
	kind               schema.GroupVersionKind
	ownerFeed, podFeed *reconcile.Feed
	// owners has those that are neither inert nor terminating.
	owners map[keyspace.ObjectKey][]byte
	// broods may have pods before their owner is seen.
	broods map[types.UID]*brood
	// podChanged, if set, hears of each pod that joins or leaves a brood. A change does both.
	podChanged func(owner types.UID, m *member, joins bool)
}

func newKeeper(s *store.Store, r *registry.Registry, kind schema.GroupVersionKind, resource string) keeper {
	return keeper{store: s, registry: r, kind: kind, ownerFeed: reconcile.NewFeed(s, resource), owners: map[keyspace.ObjectKey][]byte{}}
}

func (k *keeper) Feeds() []*reconcile.Feed {
	if k.podFeed == nil {
		return []*reconcile.Feed{k.ownerFeed}
	}
	return []*reconcile.Feed{k.ownerFeed, k.podFeed}
}

func isActedOn(owner []byte) bool {
	return owner != nil && !stored.Inert(owner) && !stored.Terminating(owner)
}

func (k *keeper) catchUp(now time.Time) error {
	err := k.ownerFeed.Drain(func(c reconcile.Change) error {
		if c.After == nil {
			k.dropIfUnused(stored.UID(c.Before), nil)
		}
		if delete(k.owners, c.Key); isActedOn(c.After) {
			k.owners[c.Key] = c.After
			k.Add(c.Key)
		}
		return nil
	})
	if err != nil || len(k.owners) == 0 {
		k.Agenda, k.podFeed, k.broods = reconcile.Agenda{}, nil, nil
		return err
	}
	if k.podFeed == nil {
		k.podFeed, k.broods = reconcile.NewFeed(k.store, "pods"), map[types.UID]*brood{}
	}
	return k.podFeed.Drain(func(c reconcile.Change) error {
		k.sort(c, now)
		return nil
	})
}

func (k *keeper) sort(c reconcile.Change, now time.Time) {
	var before *member
	formerKey, former := k.ownerOf(c.Key, c.Before)
	if former != "" {
		before = k.broods[former].remove(c.Key)
		if c.After == nil && before.diedYoung(c.Final, now) {
			k.broods[former].strike(now)
		}
		k.announce(formerKey, former, before, false)
	}
	if key, uid := k.ownerOf(c.Key, c.After); uid != "" {
		m := newMember(c.Key, c.After, k.registry.Ready(c.After))
		k.broodOf(uid).add(m, before, now)
		k.announce(key, uid, m, true)
	}
	if former != "" {
		k.dropIfUnused(former, k.owners[formerKey])
	}
}

func (k *keeper) announce(key keyspace.ObjectKey, uid types.UID, m *member, joins bool) {
	if k.owners[key] != nil {
		k.Add(key)
	}
	if k.podChanged != nil {
		k.podChanged(uid, m, joins)
	}
}

// ownerOf returns nothing for a pod that no owner of this kind controls.
func (k *keeper) ownerOf(podKey keyspace.ObjectKey, pod []byte) (keyspace.ObjectKey, types.UID) {
	reference := stored.Controller(pod)
	if reference.Kind() != k.kind.Kind {
		return "", ""
	}
	_, namespace, _ := podKey.Split()
	return keyspace.Key(k.ownerFeed.Resource(), namespace, reference.Name()), reference.UID()
}

func (k *keeper) broodOf(owner types.UID) *brood {
	if k.broods[owner] == nil {
		k.broods[owner] = newBrood()
	}
	return k.broods[owner]
}

func (k *keeper) dropIfUnused(uid types.UID, owner []byte) {
	if b := k.broods[uid]; b != nil && len(b.all) == 0 && stored.UID(owner) != uid {
		delete(k.broods, uid)
	}
}

// release lets go of the pods that an owner's selector has ceased to match.
func release(b *brood, owner metav1.Object, selector *metav1.LabelSelector) (groups [][]registry.Write, err error) {
	matcher := stored.Selector(selector)
	for key, m := range b.unchecked {
		if matcher.Matches(registry.StoredLabels(m.pod)) {
			delete(b.unchecked, key)
			continue
		}
		pod, err := m.decode()
		if err != nil {
			return nil, err
		}
		pod.OwnerReferences = slices.DeleteFunc(pod.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == owner.GetUID() })
		if groups = append(groups, []registry.Write{{Object: pod}}); len(groups) == podsPerPass {
			break
		}
	}
	return groups, nil
}

// withStatus adds a write of owner, if its status has changed.
func withStatus[S any](groups [][]registry.Write, owner registry.Object, before, after S) [][]registry.Write {
	if equality.Semantic.DeepEqual(before, after) {
		return groups
	}
	return append(groups, []registry.Write{{Object: owner}})
}
