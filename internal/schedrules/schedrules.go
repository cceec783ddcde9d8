// Package schedrules holds what the engine and the reader of its configuration
// must agree on, and a plugin author need not know. It is as pure as the engine.
package schedrules

import (
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// kube-scheduler's backoff.
const (
	DefaultInitialBackoff = time.Second
	DefaultMaxBackoff     = 10 * time.Second
)

// MaxShapeScore is the best score that a point of a RequestedToCapacityRatio shape can give.
const MaxShapeScore = 10

// Ignorable reports whether NodeResourcesFit can be told to ignore a resource, which holds only for extended ones.
func Ignorable(name corev1.ResourceName) bool {
	return strings.Contains(string(name), "/") && !strings.Contains(string(name), corev1.ResourceDefaultNamespacePrefix)
}
