package result

// Quality says how well the pods were placed.
type Quality struct{}
