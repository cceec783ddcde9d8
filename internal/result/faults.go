package result

// Fault is one that the profile asked for, as it happened.
type Fault struct{}
