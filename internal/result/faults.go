package result

// Fault is one that the profile asked for, as it happened. Times are seconds since the first measured arrival.
type Fault struct {
	Kind string `json:"kind"`
	// Role is that of the process killed or frozen, and empty for a fault of the API.
	Role string `json:"role,omitempty"`
	// Label says it all in a few words, such as "kill scheduler 1".
	Label   string  `json:"label"`
	Planned float64 `json:"planned"`
	// Happened is false if the storm ended first. Then the rest is zero.
	Happened bool    `json:"happened"`
	Start    float64 `json:"start"`
	// End is when a restarted process was ready. For one that stayed dead, it is Start.
	End float64 `json:"end"`
	// RecoverySeconds runs from End until the backlog was back at BacklogBefore. It is
	// Never if that took until after the last arrival, and nil at rate max.
	RecoverySeconds *float64 `json:"recoverySeconds,omitempty"`
	BacklogBefore   int      `json:"backlogBefore"`
	// BacklogPeak is the highest from Start until the recovery, or until the next fault if that came first.
	BacklogPeak int `json:"backlogPeak"`
	// Relisted counts the bindings that the coordinator first saw in a list after fakeapi's restart.
	Relisted int `json:"relisted,omitempty"`
}
