package result

// Contention is what refused bindings cost in the measured part of a cell, or of several together.
type Contention struct {
	// Conflicts counts the bindings that the API server refused with a 409. It is nil, as all else here, if that is unknown.
	Conflicts        *int           `json:"conflicts"`
	ConflictsByCause map[string]int `json:"conflictsByCause,omitempty"`
	// ConflictsAtLeast says that a restart of the server lost some of the count.
	ConflictsAtLeast bool `json:"conflictsAtLeast,omitempty"`
	// ConflictsPerBinding is over the pods bound. WastedCycleShare is the share, 0 to 1, of the
	// cycles that chose a node in vain. Both are nil if no pod was bound.
	ConflictsPerBinding *float64 `json:"conflictsPerBinding,omitempty"`
	WastedCycleShare    *float64 `json:"wastedCycleShare,omitempty"`
}

// SetConflicts records the counts. RelateConflicts must follow.
func (c *Contention) SetConflicts(byCause map[string]int, atLeast bool) {
	total := 0
	for _, count := range byCause {
		total += count
	}
	*c = Contention{Conflicts: &total, ConflictsByCause: byCause, ConflictsAtLeast: atLeast}
}

// RelateConflicts fills in the figures that depend on the number of pods bound.
func (c *Contention) RelateConflicts(bound int) {
	if c.Conflicts != nil && bound > 0 {
		conflicts := float64(*c.Conflicts)
		c.ConflictsPerBinding, c.WastedCycleShare = new(conflicts/float64(bound)), new(conflicts/(conflicts+float64(bound)))
	}
}

// combineContention is unknown unless every cell knows its own.
func combineContention(cells []Cell) Contention {
	all, bound := Contention{ConflictsByCause: map[string]int{}}, 0
	for _, cell := range cells {
		if cell.Conflicts == nil {
			return Contention{}
		}
		if all.Conflicts == nil {
			all.Conflicts = new(0)
		}
		*all.Conflicts += *cell.Conflicts
		all.ConflictsAtLeast = all.ConflictsAtLeast || cell.ConflictsAtLeast
		for cause, count := range cell.ConflictsByCause {
			all.ConflictsByCause[cause] += count
		}
		bound += cell.Pods.Bound
	}
	all.RelateConflicts(bound)
	return all
}
