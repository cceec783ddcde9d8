package profile

// Fault is a mishap that a cell brings about on purpose.
type Fault struct{}

func (l *loader) faults() {}
