package result

// Drift is how far workloads strayed from their topology spread constraints, and what a descheduler did about it.
type Drift struct {
	// Descheduler is false if the skew was only watched.
	Descheduler bool `json:"descheduler"`
	// Evictions went through, and Refused are those that a disruption budget stopped.
	Evictions int      `json:"evictions"`
	Refused   int      `json:"refused"`
	Spreads   []Spread `json:"spreads"`
}

// Spread is one constraint of one workload. Skew is the pods in its fullest domain less those in its emptiest.
type Spread struct {
	Workload    string `json:"workload"`
	TopologyKey string `json:"topologyKey"`
	MaxSkew     int    `json:"maxSkew"`
	// Hard is true for DoNotSchedule.
	Hard bool `json:"hard"`
	Peak int  `json:"peak"`
	End  int  `json:"end"`
	// SecondsOver is how long the skew was above MaxSkew.
	SecondsOver float64 `json:"secondsOver"`
	// Evictions are those made to repair this constraint.
	Evictions int `json:"evictions"`
	// Skew has a point for each change, and one for the cell's end.
	Skew []SkewAt `json:"skew"`
}

// SkewAt is a skew that holds from a moment on, in seconds since the first measured arrival.
type SkewAt struct {
	Seconds float64 `json:"seconds"`
	Skew    int     `json:"skew"`
}
