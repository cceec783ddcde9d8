package result

import "github.com/podstorm/podstorm/internal/sweep"

// Comparison is the question that loadgen compare asked.
type Comparison struct {
	// Base and New say what each side ran, in the user's words.
	Base string `json:"base"`
	New  string `json:"new"`
	// Tolerance is the share by which a figure may get worse.
	Tolerance     float64 `json:"tolerance"`
	BudgetSeconds float64 `json:"budgetSeconds"`
	// Figures is empty for pods/s at rate max and p99 at a fixed rate.
	Figures  []string  `json:"figures,omitempty"`
	Pairings []Pairing `json:"pairings"`
}

// Pairing is one setting as each side runs it. Two cells with the same repeat are a pair.
type Pairing struct {
	Base sweep.Point `json:"base"`
	New  sweep.Point `json:"new"`
}
