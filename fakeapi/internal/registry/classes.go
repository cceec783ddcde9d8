package registry

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// classes keeps a small resource decoded for admission, until it next changes.
type classes[T Object] struct {
	store     *store.Store
	resource  *Resource
	isDefault func(T) bool
	latest    atomic.Pointer[decodedClasses[T]]
}

type decodedClasses[T Object] struct {
	// all and defaults are in the order of their names.
	all, defaults []T
	outdated      <-chan struct{}
}

// current shows every acknowledged write, and takes no lock while there is no new one.
func (c *classes[T]) current() (*decodedClasses[T], error) {
	if decoded := c.latest.Load(); decoded != nil {
		select {
		case <-decoded.outdated:
		default:
			return decoded, nil
		}
	}
	decoded := &decodedClasses[T]{outdated: c.store.Changed(c.resource.Plural)}
	items, _ := c.store.List(c.resource.Plural, func(keyspace.ObjectKey, []byte) bool { return true })
	for _, item := range items {
		object, err := c.resource.Decode(item.Object)
		if err != nil {
			return nil, err
		}
		class := object.(T)
		if decoded.all = append(decoded.all, class); c.isDefault(class) {
			decoded.defaults = append(decoded.defaults, class)
		}
	}
	c.latest.Store(decoded)
	return decoded, nil
}

// isClass says whether the admission of other objects may rest on this one.
func isClass(arrival Arrival) bool {
	switch arrival.Object.(type) {
	case *schedulingv1.PriorityClass, *storagev1.StorageClass:
		return true
	}
	return false
}

func isGlobalDefault(class *schedulingv1.PriorityClass) bool { return class.GlobalDefault }

func (r *Registry) admitPriority(pod *corev1.Pod) error {
	known, err := r.priorityClasses.current()
	if err != nil {
		return err
	}
	candidates := known.all
	if pod.Spec.PriorityClassName == "" {
		candidates = known.defaults
	}
	if err := apidefaults.Priority(pod, slices.Values(candidates)); err != nil {
		return apierrors.NewForbidden(corev1.Resource("pods"), pod.Name, err)
	}
	return nil
}

func admitPriorityClass(r *Registry, object Object) error {
	known, err := r.priorityClasses.current()
	if err != nil || !isGlobalDefault(object.(*schedulingv1.PriorityClass)) {
		return err
	}
	for _, other := range known.defaults {
		if other.Name != object.GetName() {
			return apierrors.NewForbidden(schedulingv1.Resource(priorityClasses), object.GetName(),
				fmt.Errorf("PriorityClass %s is already marked as default. Only one default can exist", other.Name))
		}
	}
	return nil
}

func keepSystemClass(_ *Registry, _ store.Tx, class Object, _ bool) error {
	if apidefaults.SystemPriorityClass(class.GetName()) == nil {
		return nil
	}
	return apierrors.NewForbidden(schedulingv1.Resource(priorityClasses), class.GetName(), errors.New("this is a system priority class and cannot be deleted"))
}

// IsDefaultStorage says whether a class is annotated as the default one.
func IsDefaultStorage(class *storagev1.StorageClass) bool {
	return class.Annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
		class.Annotations["storageclass.beta.kubernetes.io/is-default-class"] == "true"
}

// admitClaim gives a claim that says nothing of its class the newest default one.
func admitClaim(r *Registry, object Object) error {
	known, err := r.storageClasses.current()
	if err != nil {
		return err
	}
	if claim := object.(*corev1.PersistentVolumeClaim); len(known.defaults) > 0 && !storagehelpers.PersistentVolumeClaimHasClass(claim) {
		newest := slices.MaxFunc(known.defaults, func(a, b *storagev1.StorageClass) int {
			return cmp.Compare(a.CreationTimestamp.Unix(), b.CreationTimestamp.Unix())
		})
		claim.Spec.StorageClassName = new(newest.Name)
	}
	return resetStatus(r, object)
}
