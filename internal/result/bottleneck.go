package result

// Bottleneck is what limited a cell.
type Bottleneck struct{}
