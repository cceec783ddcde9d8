// Package apiext defines what Podstorm adds to the Kubernetes protocol, for
// both ends of the wire.
package apiext

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// A server that binds in batches lists BatchResource in the discovery document at GroupPath.
const (
	Group         = "podstorm.io"
	Version       = "v1"
	GroupPath     = "/apis/" + Group + "/" + Version
	BatchResource = "bindingbatches"
	BatchPath     = GroupPath + "/" + BatchResource

	// MaxBatch is the most items that one request may carry.
	MaxBatch = 1000
)

// BindingBatch is the JSON body posted to BatchPath. Its items are applied in
// order, each succeeding or failing alone, as a posted Binding would.
type BindingBatch struct {
	Items []Binding `json:"items"`
	// Check is nil for plain bindings.
	Check *Check `json:"check,omitempty"`
}

// Binding assigns one pod to a node.
type Binding struct {
	Namespace   string            `json:"namespace"`
	Name        string            `json:"name"`
	UID         types.UID         `json:"uid,omitempty"`
	Node        string            `json:"node"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// BatchResult answers a batch. Every item that it does not list is committed.
type BatchResult struct {
	Refused []Refusal `json:"refused,omitempty"`
}

// Refusal is the error that the item at Index would have got alone.
type Refusal struct {
	Index  int           `json:"index"`
	Status metav1.Status `json:"status"`
	// Cause is set for a binding's 409.
	Cause Cause `json:"cause,omitempty"`
	// Version, set with Cause, is that of the newest change to a pod that the refusal
	// rests on. It is committed, so a watch of all pods reaches it. It may be 0.
	Version uint64 `json:"version,omitempty"`
}
