// Package apikinds lists the kinds, besides nodes and pods, that bear on scheduling.
package apikinds

import (
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is an API object of a built-in kind.
type Object interface {
	metav1.Object
	runtime.Object
	Size() int
	Marshal() ([]byte, error)
	MarshalToSizedBuffer([]byte) (int, error)
	Unmarshal([]byte) error
}

// Kind is one kind of object.
type Kind struct {
	schema.GroupVersionKind
	Plural     string
	Namespaced bool

	goType reflect.Type
}

// Supporting is in an order that can be created: each kind comes after those that it rests on.
var Supporting = []Kind{
	kind[corev1.Namespace](corev1.SchemeGroupVersion, "namespaces", false),
	kind[schedulingv1.PriorityClass](schedulingv1.SchemeGroupVersion, "priorityclasses", false),
	kind[storagev1.StorageClass](storagev1.SchemeGroupVersion, "storageclasses", false),
	kind[storagev1.CSIDriver](storagev1.SchemeGroupVersion, "csidrivers", false),
	kind[storagev1.CSINode](storagev1.SchemeGroupVersion, "csinodes", false),
	kind[storagev1.CSIStorageCapacity](storagev1.SchemeGroupVersion, "csistoragecapacities", true),
	kind[corev1.PersistentVolume](corev1.SchemeGroupVersion, "persistentvolumes", false),
	kind[corev1.PersistentVolumeClaim](corev1.SchemeGroupVersion, "persistentvolumeclaims", true),
	kind[storagev1.VolumeAttachment](storagev1.SchemeGroupVersion, "volumeattachments", false),
	kind[corev1.Service](corev1.SchemeGroupVersion, "services", true),
	kind[corev1.ReplicationController](corev1.SchemeGroupVersion, "replicationcontrollers", true),
	kind[appsv1.ReplicaSet](appsv1.SchemeGroupVersion, "replicasets", true),
	kind[appsv1.StatefulSet](appsv1.SchemeGroupVersion, "statefulsets", true),
	kind[policyv1.PodDisruptionBudget](policyv1.SchemeGroupVersion, "poddisruptionbudgets", true),
}

// Workloads make pods, and no scheduler reads them.
var Workloads = []Kind{
	kind[appsv1.Deployment](appsv1.SchemeGroupVersion, "deployments", true),
	kind[appsv1.DaemonSet](appsv1.SchemeGroupVersion, "daemonsets", true),
	kind[batchv1.Job](batchv1.SchemeGroupVersion, "jobs", true),
}

func kind[T any](version schema.GroupVersion, plural string, namespaced bool) Kind {
	goType := reflect.TypeFor[T]()
	return Kind{version.WithKind(goType.Name()), plural, namespaced, goType}
}

// New returns an empty object.
func (k Kind) New() Object { return reflect.New(k.goType).Interface().(Object) }

// Holds says whether object is of this kind.
func (k Kind) Holds(object runtime.Object) bool {
	return reflect.TypeOf(object) == reflect.PointerTo(k.goType)
}
