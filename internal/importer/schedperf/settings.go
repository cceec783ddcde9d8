package schedperf

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/schedconfig"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

var (
	// decidingGates change where pods may go. These are their states in Kubernetes 1.34.
	decidingGates = map[string]bool{
		"MatchLabelKeysInPodAffinity": true, "MatchLabelKeysInPodTopologySpread": true, "MinDomainsInPodTopologySpread": true,
		"NodeInclusionPolicyInPodTopologySpread": true, "PodLevelResources": true, "PodSchedulingReadiness": true,
		"ReadWriteOncePod": true, "SidecarContainers": true,
		"NodeDeclaredFeatures": false, "StorageCapacityScoring": false, "TaintTolerationComparisonOperators": false, "VolumeCapacityPriority": false,
	}
	// idleGates start the names of those that change only how the scheduler goes about the same work,
	// or that act only on kinds and fields which an import refuses.
	idleGates = []string{
		"Scheduler", "OpportunisticBatching", "NominatedNodeNameForExpectation", "ClearingNominatedNodeNameAfterBinding",
		"DRA", "DynamicResourceAllocation", "GenericWorkload", "GangScheduling",
		"InPlacePod", "MutableCSINodeAllocatableCount", "PodDisruptionConditions",
	}
)

// settings carries over what the test case and the workload say beside their ops.
func (c *converter) settings(written testCase) error {
	if threshold := string(c.workload.Threshold); threshold != "" && threshold != "0" {
		c.note("The threshold %s is left out, as it holds for upstream's machines and API server. Add your own under thresholds.", threshold)
	}
	if err := c.featureGates(written); err != nil {
		return err
	}
	c.profile.Scheduler.Events = true // Upstream's scheduler writes them.
	if written.SchedulerConfigPath == "" {
		return nil // Without a configuration, a run lifts the client's limit by itself.
	}
	s := &source{}
	var err error
	if s.path, s.text, err = c.readBeside(c.entry.testCase.Key("schedulerConfigPath")); err != nil {
		return err
	}
	config, at, err := object(s, 0, schedconfig.Decode)
	if err != nil {
		return err
	}
	name := freeName[bool](s.stem(), nil)
	c.profile.Scheduler.Configs = map[string]*configv1.KubeSchedulerConfiguration{name: kubescheduler.Unhindered(config)}
	c.origins.manifest(at, "scheduler.configs.%s", name)
	c.note("The scheduler's configuration has its client limit lifted and leader election off, since upstream heeds neither setting.")
	return nil
}

func (c *converter) featureGates(written testCase) error {
	gates := map[string]bool{}
	maps.Copy(gates, written.FeatureGates)
	maps.Copy(gates, c.workload.FeatureGates)
	var left []string
	for _, name := range slices.Sorted(maps.Keys(gates)) {
		setting := fmt.Sprintf("%s=%t", name, gates[name])
		state, deciding := decidingGates[name]
		switch {
		case deciding && state != gates[name]:
			return refuse(c.gateAt(name), "the feature gate %s changes where pods may go, and schedulers run with the gates of Kubernetes 1.34: remove it", setting)
		case deciding:
		case slices.ContainsFunc(idleGates, func(start string) bool { return strings.HasPrefix(name, start) }):
			left = append(left, setting)
		default:
			return refuse(c.gateAt(name), "the feature gate %s is unknown, so it may change the work: remove it to run with the gates of Kubernetes 1.34", setting)
		}
	}
	if len(left) > 0 {
		c.note("Feature gates are left out: %s. They do not change the work, and each scheduler runs with its default gates.", strings.Join(left, ", "))
	}
	return nil
}

func (c *converter) gateAt(name string) yamldoc.Value {
	if at := c.entry.workload.Key("featureGates").Key(name); at.Exists() {
		return at
	}
	return c.entry.testCase.Key("featureGates").Key(name)
}
