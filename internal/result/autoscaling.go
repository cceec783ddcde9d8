package result

// Autoscaling is what the autoscaler did, and why it did no more.
type Autoscaling struct {
	// Pools are those that may grow, in the profile's order.
	Pools []ScaledPool `json:"pools"`
	// NotGrown has the unschedulable pods that got no new node, by workload and cause.
	NotGrown []NotGrown `json:"notGrown,omitempty"`
	// Kept has the under-used nodes that consolidation left in the end, by pool and cause.
	Kept []KeptNodes `json:"kept,omitempty"`
}

// ScaledPool counts the nodes of one pool. Steps may also change it, so End need not be Start + Added - Removed.
type ScaledPool struct {
	Name string `json:"name"`
	// Min and Max are scaled to the cell's size.
	Min     int `json:"min"`
	Max     int `json:"max"`
	Start   int `json:"start"`
	End     int `json:"end"`
	Added   int `json:"added"`
	Removed int `json:"removed"`
}

// NotGrown is the waiting pods of one workload that got no new node for one cause.
type NotGrown struct {
	Workload string      `json:"workload"`
	Cause    GrowthCause `json:"cause"`
	// Pods still waited when the cell ended, and Peak is the most that did at once.
	Pods int `json:"pods"`
	Peak int `json:"peak"`
	// Pool came nearest to taking them, and Detail is what spoke against it, such as "Insufficient cpu".
	Pool   string `json:"pool"`
	Detail string `json:"detail"`
}

// GrowthCause is why no node was added for a pod.
type GrowthCause string

// The causes of not growing.
const (
	TooLarge  GrowthCause = "tooLarge"
	WrongPool GrowthCause = "wrongPool"
	AtMaximum GrowthCause = "atMaximum"
	OtherRule GrowthCause = "otherRule"
)

// Words completes "no node was added: ...".
func (c GrowthCause) Words() string {
	switch c {
	case TooLarge:
		return "too large for the pool's nodes"
	case WrongPool:
		return "wrong pool"
	case AtMaximum:
		return "the pool is at its maximum"
	case OtherRule:
		return "a rule that a new node would not meet"
	}
	return string(c)
}

// KeptNodes is the under-used nodes of one pool that stayed for one cause.
type KeptNodes struct {
	Pool  string    `json:"pool"`
	Cause KeepCause `json:"cause"`
	Nodes int       `json:"nodes"`
}

// KeepCause is why an under-used node was not removed.
type KeepCause string

// The causes of keeping a node.
const (
	AtMinimum   KeepCause = "atMinimum"
	NoOwner     KeepCause = "noOwner"
	OverBudget  KeepCause = "budget"
	NoRoom      KeepCause = "noRoom"
	DrainFailed KeepCause = "drainFailed"
)

// Words completes "the node stayed: ...".
func (c KeepCause) Words() string {
	switch c {
	case AtMinimum:
		return "the pool is at its minimum"
	case NoOwner:
		return "nothing would replace one of its pods"
	case OverBudget:
		return "a disruption budget allows no eviction"
	case NoRoom:
		return "its pods do not all fit elsewhere"
	case DrainFailed:
		return "its drain was given up"
	}
	return string(c)
}
