package engine

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

// Plugin takes part in every extension point whose interface it implements.
//
// An instance serves one profile. Except for PreBind, Bind and PostBind, its
// methods are called one at a time and must not block, so it can keep in its
// own fields what PreFilter prepares for Filter, and PreScore for Score.
type Plugin interface {
	Name() string
}

// PluginSpec enables a plugin.
type PluginSpec struct {
	New func(*cluster.Cluster) Plugin
	// Weight multiplies the plugin's scores. Zero means 1.
	Weight int64
}

// Profile says how the pods that name it are scheduled.
type Profile struct {
	SchedulerName string
	// PercentageOfNodesToScore is 0 to 100; see NodesSought.
	PercentageOfNodesToScore int
	// Plugins run in this order at every extension point that Points leaves out.
	Plugins []PluginSpec
	// Points names, for each point that it has, the plugins that run there, in
	// order. One that does not implement the point is passed over; see PointsOf.
	Points map[Point][]string
}

// PreEnqueuePlugin holds a pod back, unattempted and unreported, while it
// refuses it. It is asked again when the pod is edited or an event helps it,
// so it should be a WakePlugin too.
type PreEnqueuePlugin interface {
	PreEnqueue(pod *cluster.Pod) *Status
}

// PreFilterPlugin looks at the pod before any node. A non-nil list of names
// confines the search to those nodes. Skip leaves out the plugin's Filter.
// It is called again after each change of a what-if, so it must be cheap.
type PreFilterPlugin interface {
	PreFilter(pod *cluster.Pod) (only []string, status *Status)
}

// RefreshPlugin is a PreFilterPlugin that must tell a what-if from the real
// cluster. After each trial change Refresh runs in place of its PreFilter.
type RefreshPlugin interface {
	Refresh(pod *cluster.Pod) *Status
}

// FilterPlugin rejects the nodes of a batch that cannot take the pod. It may see several batches a cycle.
type FilterPlugin interface {
	Filter(pod *cluster.Pod, batch *Batch)
}

// PostFilterPlugin runs when no node fits. A nil status ends the extension
// point, and nominated, unless empty, is tried first at the next attempt. The
// reasons of an Unschedulable status join the failure message; Unresolvable
// and Error end the point with theirs alone. So does the reason "not found", in
// place of a plugin whose PreFilter an Unresolvable one kept from running.
type PostFilterPlugin interface {
	PostFilter(pod *cluster.Pod, diagnosis *Diagnosis) (nominated string, status *Status)
}

// PreScorePlugin sees the feasible nodes before they are scored. Skip leaves out the plugin's Score.
type PreScorePlugin interface {
	PreScore(pod *cluster.Pod, nodes []cluster.NodeID) *Status
}

// ScorePlugin sets every scores[i] to the merit of nodes[i], from 0 to
// MaxScore. It gets all feasible nodes at once, so it normalises them itself,
// for instance with Normalize.
type ScorePlugin interface {
	Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64)
}

// ReservePlugin holds something for an assumed pod. If the binding then fails
// at any point, Unreserve is called once, even if this Reserve was not reached.
type ReservePlugin interface {
	Reserve(b *Binding) *Status
	Unreserve(b *Binding)
}

// PermitPlugin admits, rejects or, by returning Wait, delays a binding.
type PermitPlugin interface {
	Permit(b *Binding) *Status
}

// PreBindPlugin does slow work before a binding, concurrently with other pods.
type PreBindPlugin interface {
	// NeedsPreBind is asked in the scheduling cycle. A pod that no plugin needs
	// costs no goroutine, and is bound in decision order.
	NeedsPreBind(b *Binding) bool
	PreBind(ctx context.Context, b *Binding) *Status
}

// BindPlugin binds a pod itself, concurrently with other pods. Skip passes
// the pod on to the next one, and finally to Output.Bind.
type BindPlugin interface {
	Bind(ctx context.Context, b *Binding) *Status
}

// PostBindPlugin hears of a binding that succeeded, on the goroutine that calls Binding.Done.
type PostBindPlugin interface {
	PostBind(b *Binding)
}

// WakePlugin says which events may undo its rejection of a pod. The pods
// rejected by a plugin that does not implement it are woken by every event.
type WakePlugin interface {
	WakesOn() EventKind
	Helps(pod *cluster.Pod, event Event) bool
}

// EventKind is a kind of change to the cluster, or several of them ORed.
type EventKind uint32

// The pod events concern pods that hold room on a node. A nomination that ends is a PodRemoved.
const (
	NodeAdded EventKind = 1 << iota
	NodeUpdated
	NodeRemoved
	PodAdded
	PodUpdated
	PodRemoved
	ObjectChanged // a supporting object was added, updated or removed

	anyEvent = ^EventKind(0)
)

// Event is a change that the cluster already shows. The plain field is nil
// after a removal, and the Old one after an addition. In a pod event, Node is
// the pod's node if that exists.
type Event struct {
	Kind              EventKind
	Node, OldNode     *corev1.Node
	Pod, OldPod       *cluster.Pod
	Object, OldObject metav1.Object
}
