// Package stored has what controllers share: it reads objects in protobuf without
// decoding them, and prepares the dependents and events that are to be stored.
package stored

import (
	"encoding/binary"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/protofield"
)

// Every kind has its metadata in the same place as a pod.

// UID is empty for an absent object.
func UID(object []byte) types.UID { return types.UID(protofield.UID.Bytes(object)) }

// Terminating says that an object was deleted, and lingers.
func Terminating(object []byte) bool { return protofield.Deletion.Bytes(object) != nil }

// Inert says that no controller may act for this owner.
func Inert(owner []byte) bool {
	_, inert := protofield.Annotations.Lookup(owner, apiext.InertAnnotation)
	return inert
}

// Node is empty for a pod that is unbound or absent.
func Node(pod []byte) string { return string(protofield.PodNode.Bytes(pod)) }

// Phase is that of a pod.
func Phase(pod []byte) corev1.PodPhase { return corev1.PodPhase(protofield.PodPhase.Bytes(pod)) }

// Int reads a field that protofield found. An absent one is 0.
func Int(field []byte) int64 {
	value, _ := binary.Uvarint(field)
	return int64(value)
}

// Time reads a field that protofield found. An absent one is the zero time.
func Time(field []byte) time.Time {
	var t metav1.Time
	_ = t.Unmarshal(field) // The store encoded it.
	return t.Time
}

// Selector takes a stored selector, which was validated. A nil one matches nothing.
func Selector(stored *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(stored)
	if err != nil {
		return labels.Nothing()
	}
	return selector
}

// TaintEviction is the reason of the DisruptionTarget condition that a NoExecute taint causes.
const TaintEviction = "DeletionByTaintManager"
