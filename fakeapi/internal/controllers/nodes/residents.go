// Package nodes takes pods off nodes that are gone, or have a NoExecute taint.
package nodes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// residents has the pods that are bound to each node.
type residents map[string]map[keyspace.ObjectKey]bool

// follow returns the node that the pod is on now, if any.
func (r residents) follow(c reconcile.Change) string {
	before, after := stored.Node(c.Before), stored.Node(c.After)
	switch {
	case before == after:
	case after == "":
		if delete(r[before], c.Key); len(r[before]) == 0 {
			delete(r, before)
		}
	case r[after] == nil:
		r[after] = map[keyspace.ObjectKey]bool{c.Key: true}
	default:
		r[after][c.Key] = true
	}
	return after
}

func markDisrupted(pod *corev1.Pod, reason, message string) {
	others := slices.DeleteFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool { return c.Type == corev1.DisruptionTarget })
	pod.Status.Conditions = append(slices.Clip(others), corev1.PodCondition{
		Type: corev1.DisruptionTarget, Status: corev1.ConditionTrue, Reason: reason, Message: message, LastTransitionTime: metav1.Now(),
	})
}
