package result

// Moving is what happened to a cluster that did not stand still. Times are seconds since the
// first measured arrival, on the coordinator's clock. The figures leave out what came before it.
type Moving struct {
	// Seconds runs until the steps had ended and the cluster had settled. It is the time that the figures cover.
	// It is 0 if nothing could change once the storm had begun: the cluster was then not followed.
	Seconds float64 `json:"seconds"`
	// PrepareSeconds is how long the Deployments and the steps before the storm took.
	PrepareSeconds float64 `json:"prepareSeconds,omitempty"`
	// Happenings are the first of the steps and of what controllers did, by Start. Unlisted counts the rest.
	Happenings []Happening `json:"happenings,omitempty"`
	Unlisted   int         `json:"unlistedHappenings,omitempty"`

	// Rescheduling is nil if no Deployment lost a pod.
	Rescheduling *Rescheduling `json:"rescheduling,omitempty"`
	// Unreplaced counts the pods that were evicted or lost with their node, and that nothing replaces.
	Unreplaced    int            `json:"unreplaced"`
	BlockedDrains []BlockedDrain `json:"blockedDrains,omitempty"`
	Deployments   []Availability `json:"deployments,omitempty"`

	// Nodes has an entry for the start, and one for each change. Of changes close together, it keeps the least usable and the last.
	Nodes []NodeCount `json:"nodes"`
	// NodeHours counts every node that existed, ready or not, from the start of its boot.
	NodeHours float64     `json:"nodeHours"`
	Pools     []PoolHours `json:"pools,omitempty"`
	// PendingSeconds adds up the time that all pods were without a node. PendingBy splits it, longest first.
	PendingSeconds float64       `json:"pendingSeconds"`
	PendingBy      []PendingTime `json:"pendingBy,omitempty"`
	// Pending counts those pods over time. Of changes close together, it keeps the highest and the last.
	Pending []PendingCount `json:"pending,omitempty"`
	// OtherPods counts the pods that were bound and are not the storm's. The scheduler's work includes them.
	OtherPods int `json:"otherPods"`

	// These are nil unless the profile has that controller.
	Autoscaling *Autoscaling `json:"autoscaling,omitempty"`
	Drift       *Drift       `json:"drift,omitempty"`
}

// Happening is a step, or something that a controller did. One before the storm has negative times.
type Happening struct {
	// By is "prepare", "steps" or a controller's name.
	By string `json:"by"`
	// Kind is a step's action, or the like: "join", "drain".
	Kind string `json:"kind"`
	// Label says it all in a few words, such as "fail 2 nodes of pool a".
	Label string  `json:"label"`
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	// Nodes names the first ten that it was about.
	Nodes []string `json:"nodes,omitempty"`
	// Pods counts those that it created, deleted, evicted or cut off.
	Pods int `json:"pods,omitempty"`
}

// Rescheduling is how Deployments got over the loss of pods. A pod is lost when its node
// fails or goes, or when it is evicted or deleted, whichever comes first, but not by scaling down.
type Rescheduling struct {
	// Lost is the sum of the three counts after it.
	Lost     int `json:"lost"`
	Replaced int `json:"replaced"`
	// Recovered pods needed no replacement: their node came back, or their Deployment was scaled down.
	Recovered int `json:"recovered"`
	// NeverReplaced pods had no replacement on a node when the cell ended.
	NeverReplaced int `json:"neverReplaced"`
	// BoundMs and ReadyMs run from the loss until the replacement was bound, and ready. A
	// replacement that did not get there counts as Never. They are nil if all pods recovered.
	BoundMs *Latency `json:"boundMs,omitempty"`
	ReadyMs *Latency `json:"readyMs,omitempty"`
}

// BlockedDrain is a drain that a disruption budget held up, or that gave up.
type BlockedDrain struct {
	Node string `json:"node"`
	// Budget is the NAMESPACE/NAME of the one that refused last. It is empty if the pods only failed to stop in time.
	Budget string `json:"budget"`
	// Start is the first refusal, and Seconds runs from there until the last eviction, or until the drain gave up.
	Start   float64 `json:"start"`
	Seconds float64 `json:"seconds"`
	// GaveUp says that its time ran out. PodsLeft were on the node then, or when the cell's end cut it off.
	GaveUp   bool `json:"gaveUp"`
	PodsLeft int  `json:"podsLeft,omitempty"`
}

// Availability is how many of a Deployment's pods were ready, on a node that was.
type Availability struct {
	Name string `json:"name"`
	// Lowest is the first moment with the least Share.
	Lowest Replicas `json:"lowest"`
	// ShortSeconds is how long it had fewer pods available than it wanted.
	ShortSeconds float64 `json:"shortSeconds"`
	// Timeline has an entry for the start, and one for each change. Of changes close together, it keeps the lowest and the last.
	Timeline []Replicas `json:"timeline"`
}

// Replicas is the state of a Deployment from At on.
type Replicas struct {
	At        float64 `json:"at"`
	Available int     `json:"available"`
	// Wanted is its replicas. After scaling up, it follows the new pods as they first become available.
	Wanted int `json:"wanted"`
}

// Share is from 0 to 1.
func (r Replicas) Share() float64 {
	if r.Available >= r.Wanted {
		return 1
	}
	return float64(r.Available) / float64(r.Wanted)
}

// NodeCount is the size of the cluster from At on.
type NodeCount struct {
	At    float64 `json:"at"`
	Nodes int     `json:"nodes"`
	// Usable nodes are ready and not cordoned.
	Usable int `json:"usable"`
}

// PoolHours is a pool's part of the node-hours.
type PoolHours struct {
	Name      string  `json:"name"`
	NodeHours float64 `json:"nodeHours"`
}

// PendingTime is how long the pods of a workload, a Deployment or a step's template were without a node.
type PendingTime struct {
	Workload string `json:"workload"`
	// Pods includes those that were Still without one at the end.
	Pods           int     `json:"pods"`
	Still          int     `json:"still"`
	Seconds        float64 `json:"seconds"`
	LongestSeconds float64 `json:"longestSeconds"`
}

// PendingCount is how many pods were without a node from At on.
type PendingCount struct {
	At   float64 `json:"at"`
	Pods int     `json:"pods"`
}
