package result

// Counters count the work that the measured pods caused.
type Counters struct{}
