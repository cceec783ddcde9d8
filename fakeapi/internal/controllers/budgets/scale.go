package budgets

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// scalable has the kinds of owner that say how many pods they want.
var scalable = map[string]struct {
	resource string
	replicas protofield.Path
}{
	"Deployment":            {"deployments", protofield.In[appsv1.Deployment]("spec.replicas")},
	"ReplicaSet":            {"replicasets", protofield.In[appsv1.ReplicaSet]("spec.replicas")},
	"StatefulSet":           {"statefulsets", protofield.In[appsv1.StatefulSet]("spec.replicas")},
	"ReplicationController": {"replicationcontrollers", protofield.In[corev1.ReplicationController]("spec.replicas")},
}

type owner struct{ kind, name string }

// scale is all that a budget reads of an owner.
type scale struct {
	found, inert bool
	replicas     int64
	controller   owner
}

func scaleOf(key keyspace.ObjectKey, object []byte) scale {
	for _, kind := range scalable {
		if object != nil && kind.resource == key.Resource() {
			reference := stored.Controller(object)
			return scale{true, stored.Inert(object), stored.Int(kind.replicas.Bytes(object)), owner{reference.Kind(), reference.Name()}}
		}
	}
	return scale{}
}

// replicas adds up those of the pods' owners. As in Kubernetes, a pod without one adds nothing.
func (b *budget) replicas(s *store.Store) (int32, error) {
	read := func(o owner) scale {
		key := keyspace.Key(scalable[o.kind].resource, b.Namespace, o.name)
		return scaleOf(key, s.Get(key))
	}
	var total, floor int64
	counted := map[owner]bool{}
	byName := func(a, b owner) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.kind, b.kind)) }
	for _, o := range slices.SortedFunc(maps.Keys(b.owners), byName) {
		pods, wish := b.owners[o], read(o)
		if o.kind == "ReplicaSet" && wish.controller.kind == "Deployment" && !wish.inert {
			o, wish = wish.controller, read(wish.controller)
		}
		switch {
		case !wish.found:
			return 0, fmt.Errorf("found no %s %s to say how many pods are expected", o.kind, o.name)
		case wish.inert:
			// An inert owner wants the pods that a storm gave it. Nothing replaces one
			// that is evicted, so it must stay expected, or the budget would never run out.
			total += int64(pods)
			if b.Status.ObservedGeneration == b.Generation {
				floor = int64(b.Status.ExpectedPods)
			}
		case !counted[o]:
			total, counted[o] = total+wish.replicas, true
		}
	}
	return int32(min(max(total, floor), math.MaxInt32)), nil
}
