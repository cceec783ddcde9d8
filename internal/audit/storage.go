package audit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

const claimResource = "persistentvolumeclaims"

// storage is the past of everything that bears on volumes.
type storage struct {
	claims  map[keyspace.ObjectKey]*claim
	volumes map[string]*timeline[volumeState]
	classes map[string]*timeline[classState]
	// limits are by the name of the node.
	limits map[string]*timeline[attachLimits]
	// holders has, for each volume, the first of the existing claims that names it.
	holders map[string]*claim
}

type claim struct {
	key    keyspace.ObjectKey
	states timeline[claimState]
	// mentions counts the pods that have had it in their spec, and users lists those of them that arrived.
	mentions int
	users    []*pod
	// robbed is the claim that held the volume when this one was bound to it too.
	robbed *claim
}

type claimState struct {
	volume, class    string
	onePod, deleting bool
}

type volumeState struct {
	// affinity is nil if every node reaches the volume.
	affinity       *nodeaffinity.LazyErrorNodeSelector
	zones          []zoneLabel
	driver, handle string
}

type classState struct {
	provisioner string
	waitsForPod bool
}

// attachLimits are by CSI driver.
type attachLimits map[string]int

func newStorage() *storage {
	return &storage{
		claims:  map[keyspace.ObjectKey]*claim{},
		volumes: map[string]*timeline[volumeState]{},
		classes: map[string]*timeline[classState]{},
		limits:  map[string]*timeline[attachLimits]{},
		holders: map[string]*claim{},
	}
}

func (s *storage) apply(change journal.Change) error {
	resource, _, name := change.Key.Split()
	switch resource {
	case claimResource:
		return s.applyToClaim(change)
	case "persistentvolumes":
		if change.Op == journal.Deleted {
			delete(s.holders, name)
		}
		state, err := decodeState(change, volumeStateOf)
		entry(s.volumes, name).set(change.Version, state)
		return err
	case "storageclasses":
		state, err := decodeState(change, classStateOf)
		entry(s.classes, name).set(change.Version, state)
		return err
	case "csinodes":
		state, err := decodeState(change, attachLimitsOf)
		entry(s.limits, name).set(change.Version, state)
		return err
	}
	return nil
}

func (s *storage) applyToClaim(change journal.Change) error {
	now, err := decodeState(change, claimStateOf)
	if err != nil {
		return err
	}
	c := s.claim(change.Key)
	before := c.states.latest()
	c.states.set(change.Version, now)
	switch {
	case now == nil:
		if c.robbed = nil; before != nil && s.holders[before.volume] == c {
			delete(s.holders, before.volume)
		}
	case now.volume == "":
	case s.holders[now.volume] == nil:
		s.holders[now.volume] = c
	// A claim that names its volume from the start is its author's doing.
	case before != nil && before.volume == "":
		c.robbed = s.holders[now.volume]
	}
	return nil
}

func (s *storage) claim(key keyspace.ObjectKey) *claim {
	c := entry(s.claims, key)
	c.key = key
	return c
}

func (s *storage) claimsOf(podKey keyspace.ObjectKey, d *demand) (claims []*claim) {
	_, namespace, podName := podKey.Split()
	names := slices.Clone(d.claimNames)
	for _, volume := range d.ephemeralVolumes {
		names = append(names, podName+"-"+volume)
	}
	for _, name := range names {
		c := s.claim(keyspace.Key(claimResource, namespace, name))
		if !slices.Contains(claims, c) {
			c.mentions++
		}
		claims = append(claims, c)
	}
	return claims
}

func (p *pod) namedClaims() []*claim { return p.claims[:min(len(p.claims), len(p.demand.claimNames))] }

func claimStateOf(object *corev1.PersistentVolumeClaim) *claimState {
	state := &claimState{
		volume:   object.Spec.VolumeName,
		onePod:   slices.Contains(object.Spec.AccessModes, corev1.ReadWriteOncePod),
		deleting: object.DeletionTimestamp != nil,
	}
	if class, annotated := object.Annotations[corev1.BetaStorageClassAnnotation]; annotated {
		state.class = class
	} else if object.Spec.StorageClassName != nil {
		state.class = *object.Spec.StorageClassName
	}
	return state
}

func volumeStateOf(object *corev1.PersistentVolume) *volumeState {
	state := &volumeState{zones: zoneLabelsOf(object.Labels)}
	if affinity := object.Spec.NodeAffinity; affinity != nil && affinity.Required != nil {
		state.affinity = nodeaffinity.NewLazyErrorNodeSelector(affinity.Required)
	}
	if csi := object.Spec.CSI; csi != nil {
		state.driver, state.handle = csi.Driver, csi.VolumeHandle
	}
	return state
}

func classStateOf(object *storagev1.StorageClass) *classState {
	mode := object.VolumeBindingMode
	return &classState{object.Provisioner, mode != nil && *mode == storagev1.VolumeBindingWaitForFirstConsumer}
}

func attachLimitsOf(object *storagev1.CSINode) *attachLimits {
	limits := attachLimits{}
	for _, driver := range object.Spec.Drivers {
		if driver.Allocatable != nil && driver.Allocatable.Count != nil {
			limits[driver.Name] = int(*driver.Allocatable.Count)
		}
	}
	return &limits
}
