package volumes

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

func (*binding) WakesOn() engine.EventKind {
	return engine.NodeAdded | engine.NodeUpdated | engine.PodRemoved | engine.ObjectChanged
}

func (p *binding) Helps(pod *cluster.Pod, event engine.Event) bool {
	switch event.Kind {
	case engine.NodeAdded, engine.NodeUpdated:
		return bringsNewLabels(event)
	case engine.PodRemoved: // its binding may have failed, and freed what it had reserved
		return p.hasUnboundClaim(event.OldPod)
	}
	switch object := cmp.Or(event.Object, event.OldObject).(type) {
	case *corev1.PersistentVolumeClaim:
		return event.Object != nil && usesClaim(pod, keyOf(object))
	case *corev1.PersistentVolume:
		if ref := object.Spec.ClaimRef; ref != nil && usesClaim(pod, keyOfRef(ref)) {
			return true
		}
		return event.Object != nil && (object.Spec.ClaimRef == nil && p.hasUnboundClaim(pod) || p.usesVolume(pod, object.Name))
	case *storagev1.StorageClass, *storagev1.CSIStorageCapacity:
		return event.Object != nil && p.hasUnboundClaim(pod)
	case *storagev1.CSINode:
		return event.Object != nil && migratedPlugins(object) != ""
	case *storagev1.CSIDriver:
		return p.hasUnboundClaim(pod)
	}
	return false
}

func (s storage) hasUnboundClaim(pod *cluster.Pod) bool {
	return slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool {
		claim, ok := s.claims.Get(pod.Namespace, claimName(pod.Name, &v))
		return ok && !isBound(claim)
	})
}
