package audit

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	ownerKindField = protofield.In[metav1.OwnerReference]("kind")
	ownerNameField = protofield.In[metav1.OwnerReference]("name")
	ownerUIDField  = protofield.In[metav1.OwnerReference]("uid")
)

// lineage knows the pods of a profile's Deployments by the UID of their ReplicaSet, which no template can name beforehand.
type lineage struct {
	deployed func(namespace, name string) bool
	sets     map[string]bool
}

func (l *lineage) noteReplicaSet(change journal.Change) {
	_, namespace, _ := change.Key.Split()
	for owner := range protofield.Owners.Each(change.Object) {
		if l.deployed != nil && string(ownerKindField.Bytes(owner)) == "Deployment" && l.deployed(namespace, string(ownerNameField.Bytes(owner))) {
			l.sets[string(protofield.UID.Bytes(change.Object))] = true
		}
	}
}

func (l *lineage) isReplica(pod journal.Change) bool {
	if len(l.sets) == 0 {
		return false
	}
	for owner := range protofield.Owners.Each(pod.Object) {
		if l.sets[string(ownerUIDField.Bytes(owner))] {
			return true
		}
	}
	return false
}
