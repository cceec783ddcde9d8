package collector

import (
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// standing is what an owner means for its dependents.
type standing int

const (
	// present is also an owner that never existed, as those of a storm's pods.
	present standing = iota
	orphaning
	inForeground
	gone
)

func policyOf(owner []byte) standing {
	if !stored.Terminating(owner) || stored.Inert(owner) {
		return present
	}
	for finalizer := range protofield.Finalizers.Each(owner) {
		switch string(finalizer) {
		case metav1.FinalizerOrphanDependents:
			return orphaning
		case metav1.FinalizerDeleteDependents:
			return inForeground
		}
	}
	return present
}

// owner returns the object that a dependent names, or nil.
func (c *collector) owner(dependent keyspace.ObjectKey, kind, name string, uid types.UID) []byte {
	resource := c.byKind[kind]
	if resource == nil {
		return nil
	}
	_, namespace, _ := dependent.Split()
	if !resource.Namespaced {
		namespace = ""
	}
	if owner := c.store.Get(keyspace.Key(resource.Plural, namespace, name)); stored.UID(owner) == uid {
		return owner
	}
	return nil
}

func (c *collector) standingOf(dependent keyspace.ObjectKey, dependentUID types.UID, kind, name string, uid types.UID) standing {
	owner := c.owner(dependent, kind, name, uid)
	if owner == nil && (c.deleted[uid] || stored.MadeFor(dependentUID, uid)) {
		return gone
	}
	return policyOf(owner)
}

func (c *collector) planObject(key keyspace.ObjectKey, _ time.Time) ([][]registry.Write, error) {
	data := c.store.Get(key)
	if data == nil {
		return nil, nil
	}
	object, err := c.byResource[key.Resource()].Decode(data)
	if err != nil {
		return nil, err
	}
	owners, holds := len(object.GetOwnerReferences()), len(object.GetFinalizers())
	doomed := c.judgeOwners(key, object)
	object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), func(finalizer string) bool {
		return c.hasServed(finalizer, key, object, data)
	}))
	if doomed != present && object.GetDeletionTimestamp() == nil {
		if doomed == inForeground && c.dependents[object.GetUID()] != nil && !slices.Contains(object.GetFinalizers(), metav1.FinalizerDeleteDependents) {
			object.SetFinalizers(append(object.GetFinalizers(), metav1.FinalizerDeleteDependents))
		}
		return [][]registry.Write{{{Object: object, Delete: true}}}, nil
	}
	if len(object.GetOwnerReferences()) == owners && len(object.GetFinalizers()) == holds {
		return nil, nil
	}
	return [][]registry.Write{{{Object: object}}}, nil
}

// judgeOwners takes out the references to owners that the object outlives. If it must go with them, it says how they went.
func (c *collector) judgeOwners(key keyspace.ObjectKey, object metav1.Object) (doomed standing) {
	var kept []metav1.OwnerReference
	var seen [gone + 1]bool
	for _, owner := range object.GetOwnerReferences() {
		standing := c.standingOf(key, object.GetUID(), owner.Kind, owner.Name, owner.UID)
		if seen[standing] = true; standing == present {
			kept = append(kept, owner)
		}
	}
	switch {
	case seen[present] || seen[orphaning]:
		object.SetOwnerReferences(kept)
	case seen[inForeground]:
		return inForeground
	case seen[gone]:
		return gone
	}
	return present
}

// hasServed says that one of the finalizers that the collector ends has nothing more to wait for.
func (c *collector) hasServed(finalizer string, key keyspace.ObjectKey, object metav1.Object, data []byte) bool {
	switch {
	case finalizer == batchv1.JobTrackingFinalizer:
		// It holds a pod until its Job has counted it.
		job := metav1.GetControllerOfNoCopy(object)
		if job == nil {
			return true
		}
		owner := c.owner(key, job.Kind, job.Name, job.UID)
		return owner == nil || stored.Terminating(owner) || stored.Inert(owner)
	case finalizer != metav1.FinalizerOrphanDependents && finalizer != metav1.FinalizerDeleteDependents:
		return false
	case c.terminating[object.GetUID()] == "":
		// Until the feeds have shown the deletion, they may not have shown all dependents.
		return false
	case stored.Inert(data):
		return true
	}
	for _, blocks := range c.dependents[object.GetUID()] {
		if blocks || finalizer == metav1.FinalizerOrphanDependents {
			return false
		}
	}
	return true
}
