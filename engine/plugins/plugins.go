// Package plugins holds the built-in plugins, which follow kube-scheduler 1.34.
package plugins

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
)

// Default returns the built-in plugins in kube-scheduler's order, with its weights.
func Default() []engine.PluginSpec {
	return []engine.PluginSpec{
		{New: newUnenforced},
		{New: newNodeUnschedulable},
		{New: newNodeName},
		{New: newTaintToleration, Weight: 3},
		{New: newNodeAffinity, Weight: 2},
		{New: newFit, Weight: 1},
		{New: newBalancedAllocation, Weight: 1},
	}
}

// skipUnless is the answer of a PreFilter or PreScore that only decides whether there is work.
func skipUnless(needed bool) *engine.Status {
	if needed {
		return nil
	}
	return engine.Skip()
}

// opened reports whether a node that was added or updated passes a test that it did not pass before.
func opened(event engine.Event, passes func(*corev1.Node) bool) bool {
	return passes(event.Node) && (event.OldNode == nil || !passes(event.OldNode))
}

// VolumeWriter is how VolumeBinding reaches the API server.
type VolumeWriter = any
