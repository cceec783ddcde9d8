package result

// Hosts is what a cell records of where its roles ran.
type Hosts struct{}
