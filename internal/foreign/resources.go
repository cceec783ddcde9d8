package foreign

import (
	"context"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	pods            = corev1.SchemeGroupVersion.WithResource("pods")
	nodes           = corev1.SchemeGroupVersion.WithResource("nodes")
	namespaces      = corev1.SchemeGroupVersion.WithResource("namespaces")
	serviceAccounts = corev1.SchemeGroupVersion.WithResource("serviceaccounts")
	claims          = corev1.SchemeGroupVersion.WithResource("persistentvolumeclaims")
	events          = eventsv1.SchemeGroupVersion.WithResource("events")
	leases          = coordinationv1.SchemeGroupVersion.WithResource("leases")
	daemonSets      = appsv1.SchemeGroupVersion.WithResource("daemonsets")
	cronJobs        = batchv1.SchemeGroupVersion.WithResource("cronjobs")
	priorityClasses = schedulingv1.SchemeGroupVersion.WithResource("priorityclasses")
)

// creatable is every resource that a run may create, in an order in which they can be removed.
func creatable() []schema.GroupVersionResource {
	all := []schema.GroupVersionResource{pods, nodes, leases, serviceAccounts}
	for _, kind := range slices.Backward(apikinds.Supporting) {
		all = append(all, kind.GroupVersion().WithResource(kind.Plural))
	}
	return all
}

func resourceOf(plural string) schema.GroupVersionResource {
	all := creatable()
	return all[slices.IndexFunc(all, func(r schema.GroupVersionResource) bool { return r.Resource == plural })]
}

type message[T any] interface {
	*T
	Unmarshal([]byte) error
}

// list decodes a collection. A resource that the server lacks has no objects.
func list[T any, P message[T]](ctx context.Context, c apiwatch.Collection) ([]P, error) {
	raw, _, err := c.List(ctx)
	objects := make([]P, len(raw))
	for i := range raw {
		objects[i] = new(T)
		if err := objects[i].Unmarshal(raw[i]); err != nil {
			return nil, err
		}
	}
	return objects, unlessNotFound(err)
}

// header decodes the metadata of any kind, and passes over the rest.
type header struct{ metav1.ObjectMeta }

func (h *header) Unmarshal(object []byte) error {
	return h.ObjectMeta.Unmarshal(protofield.Metadata.Bytes(object))
}
