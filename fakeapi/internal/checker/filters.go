package checker

import (
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/apiext"
)

const (
	// maxWaivers bounds the sets of plugins that keep counters in a view. With more, it is built afresh.
	maxWaivers    = 64
	maxWorkerName = 253
)

// causes has the filters that are run again.
var causes = map[string]apiext.Cause{
	plugins.NodeUnschedulable:  apiext.CauseCordon,
	plugins.TaintToleration:    apiext.CauseTaints,
	plugins.NodeAffinity:       apiext.CauseNodeAffinity,
	plugins.NodePorts:          apiext.CausePorts,
	plugins.NodeResourcesFit:   apiext.CauseResources,
	plugins.VolumeRestrictions: apiext.CauseVolumes,
	plugins.NodeVolumeLimits:   apiext.CauseVolumes,
	plugins.VolumeBinding:      apiext.CauseVolumes,
	plugins.VolumeZone:         apiext.CauseVolumes,
	plugins.PodTopologySpread:  apiext.CauseSpread,
	plugins.InterPodAffinity:   apiext.CausePodAffinity,
}

// Validate says what is wrong with a request for the check.
func Validate(check *apiext.Check) error {
	if check.Worker == "" || len(check.Worker) > maxWorkerName {
		return fmt.Errorf("check.worker must name the worker in 1 to %d bytes", maxWorkerName)
	}
	if len(check.Profiles) > maxWaivers {
		return fmt.Errorf("check.profiles has %d profiles, and the limit is %d", len(check.Profiles), maxWaivers)
	}
	for scheduler, waiver := range check.Profiles {
		for _, name := range waiver.Filters {
			if _, known := plugins.Named(name, plugins.Args{}); !known {
				return fmt.Errorf("check.profiles[%s].filters: %q is not a built-in plugin; name one such as %s", scheduler, name, plugins.NodePorts)
			}
		}
	}
	return nil
}

func (v *view) frameworkFor(waiver apiext.Waiver) (*engine.Framework, error) {
	key := fmt.Sprintf("%q", waiver)
	if f := v.frameworks[key]; f != nil {
		return f, nil
	}
	var args plugins.Args
	args.NodeResourcesFit.IgnoredResources, args.NodeResourcesFit.IgnoredResourceGroups = waiver.IgnoredResources, waiver.IgnoredResourceGroups
	var profile engine.Profile
	for _, builtin := range plugins.Builtins(args) {
		if causes[builtin.Name] != "" && !slices.Contains(waiver.Filters, builtin.Name) {
			profile.Plugins = append(profile.Plugins, builtin.PluginSpec)
		}
	}
	f, err := engine.NewFramework(v.cluster, profile)
	if err == nil {
		v.frameworks[key] = f
	}
	return f, err
}

func explain(objection *engine.Objection) (cause apiext.Cause, reason string) {
	cause, reason = causes[objection.Plugin], objection.Status.String()
	switch {
	case objection.Reserved:
		return apiext.CauseNominated, "with the pods nominated for it, " + reason
	case cause == apiext.CausePodAffinity && strings.Contains(reason, "anti-affinity"):
		return apiext.CauseAntiAffinity, reason
	}
	return cause, reason
}
