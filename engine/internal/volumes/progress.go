package volumes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

func (r *reservations) claimChanged(old, claim *corev1.PersistentVolumeClaim) {
	r.review(keyOf(cmp.Or(claim, old)))
}

func (r *reservations) volumeChanged(old, volume *corev1.PersistentVolume) {
	for _, version := range []*corev1.PersistentVolume{old, volume} {
		if version != nil && version.Spec.ClaimRef != nil {
			r.review(keyOfRef(version.Spec.ClaimRef))
		}
	}
}

// review settles those reservations of a claim that have succeeded or no longer can.
func (r *reservations) review(claim types.NamespacedName) {
	for _, reserved := range slices.Clone(r.unsettled[claim]) {
		if done, err := r.store.progress(reserved); done || err != nil {
			r.settle(reserved, err)
		}
	}
}

func (r *reservations) settle(reserved *reservation, err error) {
	for _, h := range reserved.holds {
		unlist(r.unsettled, keyOf(h.claim), reserved)
	}
	select {
	case reserved.outcome <- err:
	default:
	}
}

func (s storage) progress(reserved *reservation) (done bool, err error) {
	node, ok := s.cluster.Lookup(reserved.node)
	if !ok {
		return false, fmt.Errorf("failed to get node %q: %s", reserved.node, notFound("node", reserved.node))
	}
	done = true
	for _, h := range reserved.holds {
		bound, err := s.progressOf(h, s.cluster.Node(node))
		if err != nil {
			return false, err
		}
		done = done && bound
	}
	return done, nil
}

func (s storage) progressOf(h hold, node *corev1.Node) (bound bool, err error) {
	claim, ok := s.claims.Get(h.claim.Namespace, h.claim.Name)
	switch {
	case !ok || claim.UID != h.claim.UID:
		return false, errors.New(notFound("persistentvolumeclaim", h.claim.Name))
	case isBound(claim):
		volume, ok := s.volumes.Get("", claim.Spec.VolumeName)
		if ok && !offerOf(volume).reaches(node) {
			return false, fmt.Errorf("pv %q node affinity doesn't match node %q: no matching NodeSelectorTerms", volume.Name, node.Name)
		}
		return ok, nil // the volume's watch may lag behind the claim's
	case h.volume != nil:
		if volume, ok := s.volumes.Get("", h.volume.Name); !ok || !isFor(volume, claim) {
			return false, fmt.Errorf("ClaimRef got reset for pv %q", h.volume.Name)
		}
	case claim.Annotations[selectedNodeAnnotation] != node.Name: // how a provisioner asks for another node
		return false, fmt.Errorf("provisioning failed for PVC %q", claim.Name)
	}
	return false, nil
}
