package audit

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// Unchecked is what a scheduler was configured not to enforce.
type Unchecked struct {
	// Filters names the built-in plugins that are off, as a KubeSchedulerConfiguration does.
	Filters []string
	// Resources and ResourceGroups are those that NodeResourcesFit ignores.
	Resources, ResourceGroups []string
}

// filter is the plugin that enforces a rule.
type filter string

const (
	// always stands for a rule that no configuration turns off.
	always             filter = ""
	cordonFilter       filter = "NodeUnschedulable"
	taintFilter        filter = "TaintToleration"
	nodeAffinityFilter filter = "NodeAffinity"
	portFilter         filter = "NodePorts"
	resourceFilter     filter = "NodeResourcesFit"
	restrictionFilter  filter = "VolumeRestrictions"
	attachFilter       filter = "NodeVolumeLimits"
	claimFilter        filter = "VolumeBinding"
	volumeZoneFilter   filter = "VolumeZone"
	spreadFilter       filter = "PodTopologySpread"
	podAffinityFilter  filter = "InterPodAffinity"
)

func (u Unchecked) enforces(f filter) bool {
	return f == always || !slices.Contains(u.Filters, string(f))
}

// weighed returns the requests that must fit.
func (u Unchecked) weighed(requests amounts) amounts {
	if !u.enforces(resourceFilter) {
		return nil
	}
	weighed := maps.Clone(requests)
	maps.DeleteFunc(weighed, func(name corev1.ResourceName, _ int64) bool {
		group, _, grouped := strings.Cut(string(name), "/")
		return grouped && (slices.Contains(u.Resources, string(name)) || slices.Contains(u.ResourceGroups, group))
	})
	return weighed
}
