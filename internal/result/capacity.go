package result

// Capacity is the question that loadgen capacity asked.
type Capacity struct {
	// Objective is a limit on latency, such as p99<100ms.
	Objective string `json:"objective"`
	// A trial offers pods for TrialSeconds, or until it has offered TrialPods if that takes longer.
	TrialSeconds float64 `json:"trialSeconds"`
	TrialPods    int     `json:"trialPods"`
	// WarmupPods arrive first, and as many stay in the cluster throughout. It is 0 in a result that did not record it.
	WarmupPods int `json:"warmupPods,omitempty"`
	// The search keeps between these rates.
	MinRate       float64 `json:"minRate"`
	MaxRate       float64 `json:"maxRate"`
	BudgetSeconds float64 `json:"budgetSeconds"`
}

// DepartureLag has a sample for each pod that churn removed: from when it was due to leave until it was gone.
const DepartureLag Series = "departure-lag"

// Undrained begins the reason of a cell that was given up with a backlog.
const Undrained = "pods still waited"
