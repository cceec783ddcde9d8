package schedconfig

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/schedrules"
)

// Unchecked is what a profile lets a pod get away with, which an audit must not hold against it.
type Unchecked struct {
	// Filters names the built-in filter plugins that are off, and SchedulingGates if that is.
	Filters []string
	// IgnoredResources and IgnoredResourceGroups are NodeResourcesFit's, without those that it cannot ignore.
	IgnoredResources, IgnoredResourceGroups []string
}

// Unchecked returns what the named profile does not enforce. It is complete even if Resolve refused other settings.
func (s Settings) Unchecked(schedulerName string) Unchecked { return s.unchecked[schedulerName] }

func uncheckedBy(known catalog, chosen lineup, fit configv1.NodeResourcesFitArgs) (u Unchecked) {
	for _, e := range known {
		for _, point := range []engine.Point{engine.PreEnqueue, engine.Filter} {
			enforces := e.builtin && e.has(point) && (point == engine.Filter || e.name == plugins.SchedulingGates)
			if enforces && !chosen.runs(e.name, point) {
				u.Filters = append(u.Filters, e.name)
			}
		}
	}
	// Without its PreBind, nothing binds the claims that its filter has promised.
	if chosen.runs(plugins.VolumeBinding, engine.Filter) && !chosen.runs(plugins.VolumeBinding, engine.PreBind) {
		u.Filters = append(u.Filters, plugins.VolumeBinding)
	}
	u.IgnoredResources = slices.DeleteFunc(slices.Clone(fit.IgnoredResources), func(name string) bool { return !ignorable(name) })
	u.IgnoredResourceGroups = slices.DeleteFunc(slices.Clone(fit.IgnoredResourceGroups), func(group string) bool { return !ignorable(group + "/") })
	return u
}

func ignorable(resource string) bool { return schedrules.Ignorable(corev1.ResourceName(resource)) }
