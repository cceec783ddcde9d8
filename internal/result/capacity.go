package result

// Capacity is the question that loadgen capacity asked.
type Capacity struct{}
