package volumes

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine"
)

const defaultBindTimeoutSeconds = 600

// Writer is plugins.VolumeWriter, which says what it must do.
type Writer interface {
	UpdateVolume(ctx context.Context, volume *corev1.PersistentVolume) error
	UpdateClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error
	After(time.Duration) <-chan time.Time
}

// reservations sees chosen volumes through to their binding.
//
// The objects about to be written go into the cluster's tables at once, where
// every profile sees them, until the watch brings a newer version. The same
// tables tell when a claim is bound, so nothing polls.
type reservations struct {
	store   storage
	writer  Writer
	timeout time.Duration

	unsettled map[types.NamespacedName][]*reservation // by claim
	byBinding sync.Map                                // *engine.Binding to *reservation, for PreBind's goroutine
}

type reservation struct {
	node    string
	holds   []hold
	outcome chan error // gets one value
}

// hold is what a reservation does for one claim.
type hold struct {
	claim  *corev1.PersistentVolumeClaim
	volume *corev1.PersistentVolume // nil to provision
	// At most one of these is set: what to write, unless the object already says so.
	newClaim  *corev1.PersistentVolumeClaim
	newVolume *corev1.PersistentVolume
}

func newReservations(s storage, args configv1.VolumeBindingArgs, writer Writer) *reservations {
	r := &reservations{
		store:     s,
		writer:    writer,
		timeout:   time.Duration(min(ptr.Deref(args.BindTimeoutSeconds, defaultBindTimeoutSeconds), 1<<31)) * time.Second,
		unsettled: map[types.NamespacedName][]*reservation{},
	}
	s.claims.OnChange(r.claimChanged)
	s.volumes.OnChange(r.volumeChanged)
	return r
}

func (r *reservations) reserve(b *engine.Binding, demands []*demand, matches []*offer) {
	reserved := &reservation{node: b.Node, outcome: make(chan error, 1)}
	for i, d := range demands {
		h := hold{claim: d.claim}
		if matches[i] != nil {
			h.volume = matches[i].PersistentVolume
		}
		switch {
		case h.volume == nil && !d.pinned:
			h.newClaim = d.claim.DeepCopy()
			annotate(&h.newClaim.Annotations, selectedNodeAnnotation, b.Node)
			r.store.cluster.SetObject(h.newClaim)
		case h.volume != nil && (h.volume.Spec.ClaimRef == nil || h.volume.Spec.ClaimRef.UID != d.claim.UID):
			h.newVolume = setAsideFor(d.claim, h.volume)
			r.store.cluster.SetObject(h.newVolume)
		}
		reserved.holds = append(reserved.holds, h)
	}
	for _, h := range reserved.holds {
		r.unsettled[keyOf(h.claim)] = append(r.unsettled[keyOf(h.claim)], reserved)
	}
	r.byBinding.Store(b, reserved)
}

func setAsideFor(claim *corev1.PersistentVolumeClaim, volume *corev1.PersistentVolume) *corev1.PersistentVolume {
	volume = volume.DeepCopy()
	if volume.Spec.ClaimRef == nil {
		annotate(&volume.Annotations, boundByControllerAnnotation, "yes")
	}
	volume.Spec.ClaimRef = &corev1.ObjectReference{
		APIVersion: "v1", Kind: "PersistentVolumeClaim",
		Namespace: claim.Namespace, Name: claim.Name, UID: claim.UID, ResourceVersion: claim.ResourceVersion,
	}
	return volume
}

func annotate(annotations *map[string]string, key, value string) {
	if *annotations == nil {
		*annotations = map[string]string{}
	}
	(*annotations)[key] = value
}

// Unreserve puts back the objects that the watch has not replaced meanwhile.
func (r *reservations) Unreserve(b *engine.Binding) {
	found, ok := r.byBinding.LoadAndDelete(b)
	if !ok {
		return
	}
	reserved := found.(*reservation)
	r.settle(reserved, errors.New("the binding was abandoned"))
	for _, h := range reserved.holds {
		if claim, ok := r.store.claims.Get(h.claim.Namespace, h.claim.Name); ok && claim == h.newClaim {
			r.store.cluster.SetObject(h.claim)
		}
		if h.newVolume == nil {
			continue
		}
		if volume, _ := r.store.volumes.Get("", h.volume.Name); volume == h.newVolume {
			r.store.cluster.SetObject(h.volume)
		}
	}
}

func (r *reservations) NeedsPreBind(b *engine.Binding) bool {
	if len(b.Pod.Spec.Volumes) == 0 || r.writer == nil {
		return false
	}
	_, reserved := r.byBinding.Load(b)
	return reserved
}

func (r *reservations) PreBind(ctx context.Context, b *engine.Binding) *engine.Status {
	found, ok := r.byBinding.Load(b)
	if !ok {
		return engine.Error(errors.New("the binding was abandoned"))
	}
	reserved := found.(*reservation)
	err := r.write(ctx, reserved)
	if err == nil {
		err = r.await(ctx, reserved)
	}
	if err != nil {
		return engine.Error(err)
	}
	r.byBinding.Delete(b)
	return nil
}

// write claims the existing volumes first, so that losing one of them provisions nothing.
func (r *reservations) write(ctx context.Context, reserved *reservation) error {
	for _, h := range reserved.holds {
		if h.newVolume != nil {
			if err := r.writer.UpdateVolume(ctx, h.newVolume); err != nil {
				return err
			}
		}
	}
	for _, h := range reserved.holds {
		if h.newClaim != nil {
			if err := r.writer.UpdateClaim(ctx, h.newClaim); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reservations) await(ctx context.Context, reserved *reservation) error {
	select {
	case err := <-reserved.outcome:
		if err != nil {
			return fmt.Errorf("binding volumes: failed to check binding: %w", err)
		}
		return nil
	case <-r.writer.After(r.timeout):
		return errors.New("binding volumes: context deadline exceeded")
	case <-ctx.Done():
		return ctx.Err()
	}
}
