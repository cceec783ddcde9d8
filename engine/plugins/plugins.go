package plugins

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/preemption"
	"github.com/podstorm/podstorm/engine/internal/topology"
	"github.com/podstorm/podstorm/engine/internal/volumes"
)

// The names of the built-in plugins.
const (
	SchedulingGates                 = "SchedulingGates"
	NodeUnschedulable               = "NodeUnschedulable"
	NodeName                        = "NodeName"
	TaintToleration                 = "TaintToleration"
	NodeAffinity                    = "NodeAffinity"
	NodePorts                       = "NodePorts"
	NodeResourcesFit                = "NodeResourcesFit"
	VolumeRestrictions              = "VolumeRestrictions"
	NodeVolumeLimits                = "NodeVolumeLimits"
	VolumeBinding                   = "VolumeBinding"
	VolumeZone                      = "VolumeZone"
	PodTopologySpread               = "PodTopologySpread"
	InterPodAffinity                = "InterPodAffinity"
	DynamicResources                = "DynamicResources"
	DefaultPreemption               = "DefaultPreemption"
	NodeResourcesBalancedAllocation = "NodeResourcesBalancedAllocation"
	ImageLocality                   = "ImageLocality"
)

// VolumeWriter is how VolumeBinding reaches the API server, from any goroutine. An update must
// fail unless the stored object has the resourceVersion of the one passed, which it must not modify.
type VolumeWriter interface {
	UpdateVolume(ctx context.Context, volume *corev1.PersistentVolume) error
	UpdateClaim(ctx context.Context, claim *corev1.PersistentVolumeClaim) error
	// After is time.After: the engine has no clock.
	After(time.Duration) <-chan time.Time
}

// Builtin is a built-in plugin with its default weight.
type Builtin struct {
	Name string
	engine.PluginSpec
}

type constructor = func(*cluster.Cluster) engine.Plugin

// Builtins returns the built-in plugins in kube-scheduler's order.
func Builtins(args Args) []Builtin {
	args = args.WithDefaults()
	builtin := func(name string, weight int64, construct constructor) Builtin {
		return Builtin{name, engine.PluginSpec{New: construct, Weight: weight}}
	}
	return []Builtin{
		builtin(SchedulingGates, 0, newSchedulingGates),
		builtin(NodeUnschedulable, 0, newNodeUnschedulable),
		builtin(NodeName, 0, newNodeName),
		builtin(TaintToleration, 3, newTaintToleration),
		builtin(NodeAffinity, 2, newNodeAffinity(args.NodeAffinity)),
		builtin(NodePorts, 0, newNodePorts),
		builtin(NodeResourcesFit, 1, newFit(args.NodeResourcesFit)),
		builtin(VolumeRestrictions, 0, volumes.NewRestrictions),
		builtin(NodeVolumeLimits, 0, volumes.NewLimits),
		builtin(VolumeBinding, 0, volumes.NewBinding(args.VolumeBinding, args.Volumes)),
		builtin(VolumeZone, 0, volumes.NewZone),
		builtin(PodTopologySpread, 2, topology.NewSpread(args.PodTopologySpread)),
		builtin(InterPodAffinity, 2, topology.NewAffinity(args.InterPodAffinity)),
		builtin(DynamicResources, 0, newDynamicResources),
		builtin(DefaultPreemption, 0, preemption.New(args.DefaultPreemption)),
		builtin(NodeResourcesBalancedAllocation, 1, newBalancedAllocation(args.NodeResourcesBalancedAllocation)),
		builtin(ImageLocality, 1, newImageLocality),
	}
}

// Default returns kube-scheduler's default set.
func Default() (specs []engine.PluginSpec) {
	for _, builtin := range Builtins(Args{}) {
		specs = append(specs, builtin.PluginSpec)
	}
	return specs
}

// Named returns one built-in plugin, to be used alone or wrapped in another.
func Named(name string, args Args) (engine.PluginSpec, bool) {
	for _, builtin := range Builtins(args) {
		if builtin.Name == name {
			return builtin.PluginSpec, true
		}
	}
	return engine.PluginSpec{}, false
}

// Configurable is a plugin of the caller's that takes arguments from a profile's pluginConfig.
type Configurable interface {
	// Configure gets the arguments as JSON, before any extension point is called.
	Configure(args []byte) error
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
