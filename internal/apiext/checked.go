package apiext

// CheckedResource is listed beside BatchResource by a server that honours
// BindingBatch.Check. It has no path of its own.
const CheckedResource = BatchResource + "/checked"

// CheckedAnnotation is on each pod whose binding passed the check, and names
// the worker. Only the server sets it.
const CheckedAnnotation = Group + "/checked"

// Check asks that each binding of a batch pass the built-in filters again, on
// its node, against all that commits before it.
type Check struct {
	// Worker names one view of the cluster, so it is new at each start of a worker.
	Worker string `json:"worker"`
	// Since is the resource version of that view's first list of pods, or 0. The server
	// skips the check while it knows that nobody else has bound a pod after it.
	Since uint64 `json:"since,omitempty"`
	// Profiles is by scheduler name. One that is left out enforces everything.
	Profiles map[string]Waiver `json:"profiles,omitempty"`
}

// Waiver is what a profile does not enforce.
type Waiver struct {
	// Filters names the built-in plugins that are off.
	Filters []string `json:"filters,omitempty"`
	// IgnoredResources and IgnoredResourceGroups are NodeResourcesFit's.
	IgnoredResources      []string `json:"ignoredResources,omitempty"`
	IgnoredResourceGroups []string `json:"ignoredResourceGroups,omitempty"`
}

// Cause is why a binding got a 409.
type Cause string

// Only a checked binding can have the first group of causes.
const (
	CauseResources    Cause = "resources"
	CausePorts        Cause = "ports"
	CauseTaints       Cause = "taints"
	CauseCordon       Cause = "cordon"
	CauseNodeAffinity Cause = "node-affinity"
	CauseVolumes      Cause = "volumes"
	CauseSpread       Cause = "spread"
	CausePodAffinity  Cause = "pod-affinity"
	CauseAntiAffinity Cause = "anti-affinity"
	// CauseNominated says that the pod fits only in room that is held for another.
	CauseNominated   Cause = "nominated"
	CauseMissingNode Cause = "missing-node"

	CauseAlreadyBound Cause = "already-bound"
	// CausePodChanged says that the pod is terminating or gated, or fails a precondition.
	CausePodChanged Cause = "pod-changed"
)

// Causes lists them all.
func Causes() []Cause {
	return []Cause{
		CauseResources, CausePorts, CauseTaints, CauseCordon, CauseNodeAffinity, CauseVolumes, CauseSpread,
		CausePodAffinity, CauseAntiAffinity, CauseNominated, CauseMissingNode, CauseAlreadyBound, CausePodChanged,
	}
}

// What a coordinator reads at fakeapi's MetricsPath, with the token. Counters start again with the server.
const (
	MetricsPath = "/metrics"
	// RefusedMetric counts the bindings that got a 409, checked or not, by CauseLabel.
	RefusedMetric = "fakeapi_bindings_refused_total"
	CauseLabel    = "cause"
	// BoundMetric counts the bindings that were committed, by CheckedLabel: "true" or "false".
	BoundMetric  = "fakeapi_bindings_total"
	CheckedLabel = "checked"
	// StartMetric changes when fakeapi's process is restarted.
	StartMetric = "process_start_time_seconds"
)
