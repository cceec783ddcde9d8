package registry

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/podstorm/podstorm/fakeapi/internal/checker"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// Registry carries out the API's verbs. They return objects in
// protobuf, and Kubernetes' own status errors.
type Registry struct {
	store *store.Store
	// kubelets says that something runs pods, and so ends their grace periods.
	kubelets bool
	// The kinds' own rules reach other kinds through these: naming the
	// variables would make their initialisation a cycle.
	resources []*Resource
	pods      *Resource
	budgets   *Resource
	byType    map[reflect.Type]*Resource

	checker  *checker.Checker
	bindings bindingMetrics

	priorityClasses classes[*schedulingv1.PriorityClass]
	storageClasses  classes[*storagev1.StorageClass]
}

// Ref names an object. Namespace is empty for a cluster-wide kind.
type Ref struct {
	Resource        *Resource
	Namespace, Name string
}

func (ref Ref) key() keyspace.ObjectKey { return ref.Resource.key(ref.Namespace, ref.Name) }

func (ref Ref) notFound() error { return apierrors.NewNotFound(ref.Resource.GroupResource(), ref.Name) }

func (ref Ref) conflict(format string, args ...any) error {
	return apierrors.NewConflict(ref.Resource.GroupResource(), ref.Name, fmt.Errorf(format, args...))
}

// New serves s, adding the namespaces and the priority classes that every cluster has.
func New(ctx context.Context, s *store.Store, kubelets bool) (*Registry, error) {
	byType := map[reflect.Type]*Resource{}
	for _, resource := range Resources {
		byType[reflect.TypeOf(resource.New())] = resource
	}
	r := &Registry{
		store: s, kubelets: kubelets, resources: Resources, pods: pods, budgets: byType[reflect.TypeFor[*policyv1.PodDisruptionBudget]()], byType: byType,
		checker: checker.New(s.Version()), bindings: newBindingMetrics(),
		priorityClasses: classes[*schedulingv1.PriorityClass]{store: s, resource: byType[reflect.TypeFor[*schedulingv1.PriorityClass]()], isDefault: isGlobalDefault},
		storageClasses:  classes[*storagev1.StorageClass]{store: s, resource: byType[reflect.TypeFor[*storagev1.StorageClass]()], isDefault: IsDefaultStorage},
	}
	var system []Arrival
	for _, name := range apidefaults.SystemNamespaces {
		system = append(system, Arrival{Object: &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}})
	}
	for _, class := range apidefaults.SystemPriorityClasses {
		system = append(system, Arrival{Object: class.DeepCopy()})
	}
	refusals, err := r.CreateAll(ctx, "", system, false)
	if err := errors.Join(append(slices.DeleteFunc(refusals, apierrors.IsAlreadyExists), err)...); err != nil {
		return nil, fmt.Errorf("create the system's namespaces and priority classes: %w", err)
	}
	return r, nil
}

// HasKubelets says whether pods run. If not, one counts as ready once it is bound.
func (r *Registry) HasKubelets() bool { return r.kubelets }

func (r *Registry) resourceOf(object runtime.Object) (*Resource, error) {
	if resource := r.byType[reflect.TypeOf(object)]; resource != nil {
		return resource, nil
	}
	return nil, apierrors.NewBadRequest(fmt.Sprintf("%T is not a kind that this server stores", object))
}

// Get returns one object.
func (r *Registry) Get(ref Ref) ([]byte, error) {
	if data := r.store.Get(ref.key()); data != nil {
		return ref.Resource.shown(data), nil
	}
	return nil, ref.notFound()
}

func (r *Registry) write(ctx context.Context, change func(store.Tx) error) error {
	return statusOf(r.store.Write(ctx, change))
}

// statusOf translates the store's errors and passes on all others.
func statusOf(err error) error {
	switch {
	case errors.Is(err, store.ErrTooLarge):
		return apierrors.NewRequestEntityTooLargeError(err.Error())
	case errors.Is(err, store.ErrBusy):
		return apierrors.NewTooManyRequests(err.Error(), 1)
	case errors.Is(err, store.ErrClosed), errors.Is(err, store.ErrFenced):
		return apierrors.NewServiceUnavailable(err.Error())
	}
	return err
}

func checkPreconditions(ref Ref, object metav1.Object, want metav1.Preconditions) error {
	if want.UID != nil && *want.UID != "" && *want.UID != object.GetUID() {
		return ref.conflict("Precondition failed: UID in precondition: %s, UID in object meta: %s", *want.UID, object.GetUID())
	}
	if version := want.ResourceVersion; version != nil && *version != "" && *version != object.GetResourceVersion() {
		return ref.conflict("Precondition failed: ResourceVersion in precondition: %s, ResourceVersion in object meta: %s", *version, object.GetResourceVersion())
	}
	return nil
}
