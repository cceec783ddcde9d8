package parity

import (
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/parity/trial"
)

// rejections maps a plugin and its cause to words of kube-scheduler's message.
var rejections = map[string]string{
	"NodeUnschedulable":                  "were unschedulable",
	"TaintToleration":                    "untolerated taint",
	"NodeAffinity, selector":             "Pod's node affinity/selector",
	"NodeAffinity, node names":           "satisfy plugin(s) [NodeAffinity]",
	"NodePorts":                          "free ports",
	"NodeResourcesFit, cpu":              "Insufficient cpu",
	"NodeResourcesFit, memory":           "Insufficient memory",
	"NodeResourcesFit, extended":         "Insufficient example.com/gpu",
	"NodeResourcesFit, pods":             "Too many pods",
	"VolumeRestrictions, disk":           "no available disk",
	"VolumeRestrictions, single pod":     "ReadWriteOncePod",
	"NodeVolumeLimits":                   "max volume count",
	"VolumeBinding, bound claim":         "PersistentVolume's node affinity",
	"VolumeBinding, waiting claim":       "available persistent volumes",
	"VolumeBinding, capacity":            "enough free storage",
	"VolumeBinding, immediate claim":     "unbound immediate",
	"VolumeZone":                         "volume zone",
	"PodTopologySpread":                  "topology spread constraints",
	"PodTopologySpread, missing label":   "missing required label",
	"InterPodAffinity, affinity":         "match pod affinity rules",
	"InterPodAffinity, anti-affinity":    "match pod anti-affinity rules",
	"InterPodAffinity, placed pods":      "existing pods anti-affinity",
	"DefaultPreemption, no victims":      "No preemption victims",
	"DefaultPreemption, policy of Never": "preemptionPolicy=Never",
}

var scorers = []string{"TaintToleration", "NodeAffinity", "NodeResourcesFit", "PodTopologySpread", "InterPodAffinity", "NodeResourcesBalancedAllocation", "ImageLocality"}

// tally counts the verdicts in which each thing happened. It reads only kube-scheduler's side.
type tally struct {
	verdicts, agreed int
	counts           map[string]int
}

func newTally() *tally { return &tally{counts: map[string]int{}} }

func (y *tally) add(c *trial.Case, i int, agreed bool) {
	if y.verdicts++; agreed {
		y.agreed++
	}
	for name, happened := range happenings(c, c.Probes[i], c.Verdicts[i]) {
		count := y.counts[name]
		if happened {
			count++
		}
		y.counts[name] = count
	}
}

func happenings(c *trial.Case, probe *corev1.Pod, v trial.Verdict) map[string]bool {
	nodes := 0
	for _, object := range c.Objects {
		if _, ok := object.(*corev1.Node); ok {
			nodes++
		}
	}
	happened := map[string]bool{
		"held by SchedulingGates":        v.Gated,
		"placed":                         v.Node != "",
		"preempted":                      v.Preemption != nil,
		"preempted several":              v.Preemption != nil && len(v.Preemption.Victims) > 1,
		"in a sequence":                  c.Sequence,
		"in a sequence, sampled":         len(v.Feasible) >= 100 && v.Examined < nodes,
		"in a sequence, nominated first": v.Node != "" && v.Node == probe.Status.NominatedNodeName,
	}
	for name, words := range rejections {
		happened["rejected by "+name] = strings.Contains(v.Message, words)
	}
	for _, plugin := range scorers {
		happened["scored by "+plugin] = tellsApart(v, plugin)
	}
	happened["scored by default spreading"] = tellsApart(v, "PodTopologySpread") && len(probe.Spec.TopologySpreadConstraints) == 0
	for _, strategy := range []string{"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"} {
		happened["scored with "+strategy] = tellsApart(v, "NodeResourcesFit") && hasArgument(c, probe, strategy)
	}
	return happened
}

// tellsApart asks for more than a score: one that is alike on all nodes shows little.
func tellsApart(v trial.Verdict, plugin string) bool {
	return slices.ContainsFunc(v.Feasible, func(node string) bool { return v.Scores[node][plugin] != v.Scores[v.Feasible[0]][plugin] })
}

func hasArgument(c *trial.Case, probe *corev1.Pod, word string) bool {
	for _, profile := range c.Config.Profiles {
		for _, plugin := range profile.PluginConfig {
			if *profile.SchedulerName == probe.Spec.SchedulerName && strings.Contains(string(plugin.Args.Raw), word) {
				return true
			}
		}
	}
	return false
}

func (y *tally) report(t *testing.T) {
	for _, name := range slices.Sorted(maps.Keys(y.counts)) {
		t.Logf("%5d %s", y.counts[name], name)
	}
	t.Logf("%d of %d verdicts agree", y.agreed, y.verdicts)
}

func (y *tally) demandAll(t *testing.T) {
	if y.verdicts == 0 {
		t.Error("no verdicts were compared")
	}
	for name, count := range y.counts {
		if count == 0 {
			t.Errorf("no pod was %s, so that is not tested", name)
		}
	}
}
