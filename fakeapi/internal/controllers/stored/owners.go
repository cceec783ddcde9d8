package stored

import (
	"iter"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	ownerKind     = protofield.In[metav1.OwnerReference]("kind")
	ownerName     = protofield.In[metav1.OwnerReference]("name")
	ownerUID      = protofield.In[metav1.OwnerReference]("uid")
	ownerControls = protofield.In[metav1.OwnerReference]("controller")
	ownerBlocked  = protofield.In[metav1.OwnerReference]("blockOwnerDeletion")
)

// Reference is an owner reference. A nil one has empty fields.
type Reference []byte

// Kind is the owner's.
func (r Reference) Kind() string { return string(ownerKind.Bytes(r)) }

// Name is the owner's.
func (r Reference) Name() string { return string(ownerName.Bytes(r)) }

// UID is the owner's.
func (r Reference) UID() types.UID { return types.UID(ownerUID.Bytes(r)) }

// Blocks says that a deletion of the owner in the foreground waits for this dependent.
func (r Reference) Blocks() bool { return ownerBlocked.Bool(r) }

// Controller returns the reference to an object's controller, or nil.
func Controller(object []byte) Reference {
	for reference := range protofield.Owners.Each(object) {
		if ownerControls.Bool(reference) {
			return reference
		}
	}
	return nil
}

const uidLength, sharedLength = 36, 12

// Owners yields an object's references, but for those with a UID that this server cannot have given.
func Owners(object []byte) iter.Seq[Reference] {
	return func(yield func(Reference) bool) {
		for reference := range protofield.Owners.Each(object) {
			if len(ownerUID.Bytes(reference)) == uidLength && !yield(reference) {
				return
			}
		}
	}
}

// AdmitDependent prepares a new object that a controller makes for owner. Its UID ends as
// the owner's does. No client can choose a UID, so even after a restart that tells a
// dependent whose owner is gone from a storm's pod, whose owner never existed.
func AdmitDependent(r *registry.Registry, dependent registry.Object, owner metav1.Object, kind schema.GroupVersionKind) error {
	dependent.SetNamespace(owner.GetNamespace())
	dependent.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, kind)})
	if err := r.Admit(dependent); err != nil {
		return err
	}
	const own = uidLength - sharedLength
	dependent.SetUID(dependent.GetUID()[:own] + owner.GetUID()[own:])
	if data, err := dependent.Marshal(); err != nil || len(data) <= store.MaxObjectBytes {
		return err
	}
	return store.ErrTooLarge
}

// MadeFor says whether AdmitDependent made the one for the other.
func MadeFor(dependent, owner types.UID) bool {
	const own = uidLength - sharedLength
	return len(dependent) == uidLength && len(owner) == uidLength && dependent[own:] == owner[own:]
}
