package explain

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
)

// apply adds objects as kubectl apply and the controllers would. A claim, a
// volume or a budget that exists already stays, for the sake of its state.
func (s *Snapshot) apply(objects []apikinds.Object) {
	var claims []*corev1.PersistentVolumeClaim
	for _, object := range objects {
		_, exists := s.index[identityOf(object)]
		switch object := object.(type) {
		case *corev1.PersistentVolumeClaim:
			if !exists {
				claims = append(claims, object)
			}
		case *corev1.PersistentVolume:
			if !exists {
				object.Status.Phase = corev1.VolumeAvailable
				s.Add(object)
			}
		case *policyv1.PodDisruptionBudget:
			if !exists {
				s.Add(object)
			}
		default:
			s.Add(object)
		}
	}
	class := s.defaultStorageClass()
	for _, claim := range claims {
		admitClaim(claim, class)
		if volume, found := find[*corev1.PersistentVolume](s, "", claim.Spec.VolumeName); found && (volume.Spec.ClaimRef == nil || volumehelper.IsVolumeBoundToClaim(volume, claim)) {
			metav1.SetMetaDataAnnotation(&claim.ObjectMeta, volumehelper.AnnBindCompleted, "yes")
			claim.Status.Phase, volume.Status.Phase = corev1.ClaimBound, corev1.VolumeBound
			volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name}
		}
		s.Add(claim)
	}
}

func admitClaim(claim *corev1.PersistentVolumeClaim, defaultClass string) {
	complete(claim)
	if !volumehelper.PersistentVolumeClaimHasClass(claim) && defaultClass != "" {
		claim.Spec.StorageClassName = &defaultClass
	}
}

// defaultStorageClass is the newest of those marked so, and among equals the first by name.
func (s *Snapshot) defaultStorageClass() string {
	var best *storagev1.StorageClass
	for class := range all[*storagev1.StorageClass](s) {
		marked := class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
			class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
		if marked && (best == nil || cmp.Or(class.CreationTimestamp.Compare(best.CreationTimestamp.Time), cmp.Compare(best.Name, class.Name)) > 0) {
			best = class
		}
	}
	if best == nil {
		return ""
	}
	return best.Name
}

// inferPriorityClasses recovers the classes that the snapshot lacks from the pods that use them.
func (s *Snapshot) inferPriorityClasses() {
	if has[*schedulingv1.PriorityClass](s) {
		return
	}
	for pod := range all[*corev1.Pod](s) {
		if name := pod.Spec.PriorityClassName; name != "" && pod.Spec.Priority != nil && apidefaults.SystemPriorityClass(name) == nil {
			s.Add(&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: *pod.Spec.Priority, PreemptionPolicy: pod.Spec.PreemptionPolicy})
		}
	}
}

// prioritize gives the pods written by hand the priority of their class.
func (s *Snapshot) prioritize(classes []*schedulingv1.PriorityClass) {
	for pod := range all[*corev1.Pod](s) {
		for _, class := range classes {
			if pod.Spec.Priority == nil && class.Name == pod.Spec.PriorityClassName {
				pod.Spec.Priority = &class.Value
			}
		}
	}
}

// addNamespace lets a namespace selector find a namespace, by its name at least.
func (s *Snapshot) addNamespace(name string) {
	if _, found := find[*corev1.Namespace](s, "", name); !found {
		s.Add(&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
	}
}
