package volumes

import (
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

const claimsResource, volumesResource, classesResource = "persistentvolumeclaims", "persistentvolumes", "storageclasses"

type keySet map[keyspace.ObjectKey]bool

// volumes binds claims to volumes, and stands in for every provisioner.
type volumes struct {
	store                            *store.Store
	registry                         *registry.Registry
	claimFeed, volumeFeed, classFeed *reconcile.Feed

	free freeVolumes
	// promised has, for a claim, the volumes whose claimRef names it.
	promised map[keyspace.ObjectKey]keySet
	// waiting is the claims that another volume or class might help.
	waiting keySet
	// The dirty ones are to be looked at in this pass.
	dirtyClaims, dirtyVolumes keySet
	// taken is the volumes that this pass has given to a claim.
	taken keySet
}

// NewBinder returns the controller of claims and volumes.
func NewBinder(s *store.Store, r *registry.Registry) reconcile.Controller {
	return &volumes{
		store: s, registry: r,
		claimFeed:  reconcile.NewFeed(s, claimsResource),
		volumeFeed: reconcile.NewFeed(s, volumesResource),
		classFeed:  reconcile.NewFeed(s, classesResource),
		free:       freeVolumes{}, promised: map[keyspace.ObjectKey]keySet{}, waiting: keySet{},
	}
}

func (v *volumes) Feeds() []*reconcile.Feed {
	return []*reconcile.Feed{v.claimFeed, v.volumeFeed, v.classFeed}
}

func (v *volumes) Plan(time.Time) (groups [][]registry.Write, err error) {
	v.dirtyClaims, v.dirtyVolumes, v.taken = keySet{}, keySet{}, keySet{}
	if err := v.catchUp(); err != nil {
		return nil, err
	}
	planEach := func(keys keySet, plan func(keyspace.ObjectKey) ([]registry.Write, error)) error {
		for _, key := range slices.Sorted(maps.Keys(keys)) {
			writes, err := plan(key)
			if err != nil {
				return err
			}
			if len(writes) > 0 {
				groups = append(groups, writes)
			}
		}
		return nil
	}
	if err := planEach(v.dirtyClaims, v.planClaim); err != nil {
		return nil, err
	}
	err = planEach(v.dirtyVolumes, v.planVolume)
	return groups, err
}

// catchUp reads claims first, so that each is judged with all volumes that were created before it.
func (v *volumes) catchUp() error {
	err := v.claimFeed.Drain(func(c reconcile.Change) error {
		v.dirtyClaims[c.Key] = true
		maps.Copy(v.dirtyVolumes, v.promised[c.Key])
		return nil
	})
	if err != nil {
		return err
	}
	retry, err := v.classFeed.Skip()
	if err != nil {
		return err
	}
	err = v.volumeFeed.Drain(func(c reconcile.Change) error {
		before, after, err := decodeVolumes(c)
		if err != nil {
			return err
		}
		v.dirtyVolumes[c.Key] = true
		v.forget(c.Key, before)
		v.remember(c.Key, after)
		retry = retry || after != nil && after.Spec.ClaimRef == nil
		return nil
	})
	if retry {
		maps.Copy(v.dirtyClaims, v.waiting)
	}
	return err
}

func decodeVolumes(c reconcile.Change) (before, after *corev1.PersistentVolume, err error) {
	if before, err = reconcile.Decode[corev1.PersistentVolume](c.Before); err == nil {
		after, err = reconcile.Decode[corev1.PersistentVolume](c.After)
	}
	return before, after, err
}

func (v *volumes) forget(key keyspace.ObjectKey, volume *corev1.PersistentVolume) {
	switch {
	case volume == nil:
	case volume.Spec.ClaimRef == nil:
		v.free.remove(volume)
	default:
		claim := claimKey(volume.Spec.ClaimRef)
		v.dirtyClaims[claim] = true
		if delete(v.promised[claim], key); len(v.promised[claim]) == 0 {
			delete(v.promised, claim)
		}
	}
}

func (v *volumes) remember(key keyspace.ObjectKey, volume *corev1.PersistentVolume) {
	switch {
	case volume == nil:
	case volume.Spec.ClaimRef == nil:
		v.free.add(volume)
	default:
		claim := claimKey(volume.Spec.ClaimRef)
		v.dirtyClaims[claim] = true
		if v.promised[claim] == nil {
			v.promised[claim] = keySet{}
		}
		v.promised[claim][key] = true
	}
}

// planVolume keeps the phase of a volume that no claim is bound to.
func (v *volumes) planVolume(key keyspace.ObjectKey) ([]registry.Write, error) {
	volume, err := reconcile.Decode[corev1.PersistentVolume](v.store.Get(key))
	if volume == nil || err != nil || v.taken[key] {
		return nil, err
	}
	phase := corev1.VolumeAvailable
	if ref := volume.Spec.ClaimRef; ref != nil && ref.UID != "" {
		claim, err := reconcile.Decode[corev1.PersistentVolumeClaim](v.store.Get(claimKey(ref)))
		switch {
		case err != nil:
			return nil, err
		case claim != nil && claim.UID == ref.UID:
			return freeIfPassedOver(volume, claim), nil
		case wasProvisioned(volume) && volume.Spec.PersistentVolumeReclaimPolicy == corev1.PersistentVolumeReclaimDelete:
			return []registry.Write{{Object: volume, Remove: true}}, nil
		}
		phase = corev1.VolumeReleased
	}
	if volume.Status.Phase == phase {
		return nil, nil
	}
	volume.Status.Phase = phase
	return []registry.Write{{Object: volume}}, nil
}

// freeIfPassedOver undoes a scheduler's choice of volume for a claim that got another.
func freeIfPassedOver(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) []registry.Write {
	if bound := claim.Spec.VolumeName; bound == "" || bound == volume.Name || volume.Annotations[storagehelpers.AnnBoundByController] == "" {
		return nil
	}
	delete(volume.Annotations, storagehelpers.AnnBoundByController)
	volume.Spec.ClaimRef, volume.Status.Phase = nil, corev1.VolumeAvailable
	return []registry.Write{{Object: volume}}
}

func claimKey(ref *corev1.ObjectReference) keyspace.ObjectKey {
	return keyspace.Key(claimsResource, ref.Namespace, ref.Name)
}

func volumeKey(name string) keyspace.ObjectKey { return keyspace.Key(volumesResource, "", name) }
