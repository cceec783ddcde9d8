package result

// Comparison is the question that loadgen compare asked.
type Comparison struct{}
