package isolate

import (
	"cmp"
	"reflect"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

const (
	noProvisioner          = "kubernetes.io/no-provisioner"
	defaultClassAnnotation = "storageclass.kubernetes.io/is-default-class"
	// classless names the classes that stand for none, where the cluster's default or its claims would step in.
	classless = "classless"
)

// rewriter isolates one profile.
type rewriter struct {
	Run
	priorityClasses map[string]bool
	// The profile's default classes are no defaults on the server, so pods and claims name them.
	defaultPriority, defaultStorage string
	// shift is how far every priority is lowered.
	shift    int64
	problems []error
}

func (r Run) newRewriter(p *profile.Profile) *rewriter {
	w := &rewriter{Run: r, priorityClasses: map[string]bool{}, shift: r.shiftFor(p)}
	for _, object := range p.Objects {
		switch class := object.(type) {
		case *schedulingv1.PriorityClass:
			if w.priorityClasses[class.Name] = true; class.GlobalDefault {
				w.defaultPriority = class.Name
			}
		case *storagev1.StorageClass:
			if class.Annotations[defaultClassAnnotation] == "true" {
				w.defaultStorage = class.Name
			}
		}
	}
	return w
}

func (w *rewriter) objects(originals []apikinds.Object) (objects []apikinds.Object) {
	for _, original := range originals {
		object := original.DeepCopyObject().(apikinds.Object)
		object.SetFinalizers(nil)
		object.SetOwnerReferences(nil)
		if namespace := object.GetNamespace(); namespace != "" {
			object.SetNamespace(w.namespace(namespace))
		} else {
			object.SetName(w.name(object.GetName()))
		}
		w.disarm(object)
		objects = append(objects, object)
	}
	return objects
}

func (w *rewriter) namespace(original string) string {
	name := w.name(original)
	if over := len(name) - content.DNS1123LabelMaxLength; over > 0 {
		w.refuse("the namespace %s leaves no room for the run's prefix: shorten it by %d characters", original, over)
	}
	return name
}

// disarm keeps the cluster's controllers from making anything real of an object.
func (w *rewriter) disarm(object apikinds.Object) {
	switch o := object.(type) {
	case *corev1.Namespace, *policyv1.PodDisruptionBudget:
	case *schedulingv1.PriorityClass:
		o.GlobalDefault, o.Value = false, w.lowered(o.Value)
	case *appsv1.ReplicaSet:
		o.Spec.Replicas = new(int32(0))
	case *appsv1.StatefulSet:
		o.Spec.Replicas = new(int32(0))
	case *corev1.ReplicationController:
		o.Spec.Replicas = new(int32(0))
	case *corev1.Service:
		// A scheduler reads only the selector. The rest would take addresses, ports and load balancers.
		o.Annotations, o.Spec = nil, corev1.ServiceSpec{Selector: o.Spec.Selector, ClusterIP: corev1.ClusterIPNone}
	case *storagev1.StorageClass:
		if o.Annotations = nil; o.Provisioner != noProvisioner {
			w.refuse("the StorageClass %s could make real disks: set its provisioner to %s, and declare its volumes", w.Original(o.Name), noProvisioner)
		}
	case *corev1.PersistentVolume:
		o.Spec.StorageClassName = w.storageClass(o, o.Spec.StorageClassName)
		// Its handle may be that of a real disk.
		o.Spec.PersistentVolumeReclaimPolicy = corev1.PersistentVolumeReclaimRetain
		if claim := o.Spec.ClaimRef; claim != nil {
			claim.Namespace, claim.UID = w.name(claim.Namespace), ""
		}
	case *corev1.PersistentVolumeClaim:
		o.Spec.StorageClassName = new(w.storageClass(o, *cmp.Or(o.Spec.StorageClassName, &w.defaultStorage)))
		if o.Spec.VolumeName != "" {
			o.Spec.VolumeName = w.name(o.Spec.VolumeName)
		}
	default:
		w.refuse("the %s %s would speak for a storage driver or node of the whole cluster: leave it out", reflect.TypeOf(o).Elem().Name(), w.Original(o.GetName()))
	}
}

// storageClass is one that no real claim or volume has.
func (w *rewriter) storageClass(object metav1.Object, stated string) string {
	if annotated, has := object.GetAnnotations()[corev1.BetaStorageClassAnnotation]; has {
		stated = annotated
		delete(object.GetAnnotations(), corev1.BetaStorageClassAnnotation)
	}
	return w.name(cmp.Or(stated, classless))
}
