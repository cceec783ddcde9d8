package result

import (
	"math"
	"slices"
)

// Quality says how well the pods were placed: see docs/results.md. Shares run from 0 to 1.
type Quality struct {
	// Choices is nil if no binding could be judged.
	Choices *Choices `json:"choices,omitempty"`
	// Nominated counts the sampled pods that took the node which preemption had freed, and so were not scored.
	Nominated int `json:"nominated,omitempty"`
	// Caveats say where the scores are not the scheduler's own, such as for a plugin that the engine lacks.
	Caveats []string `json:"caveats,omitempty"`

	// The rest describes the cluster at the end. NodesUsed counts those that hold a measured pod.
	NodesUsed float64 `json:"nodesUsed"`
	// Resources has those of CPU, Memory and GPU that the nodes offer.
	Resources []ResourceUse `json:"resources,omitempty"`
	Skews     []Skew        `json:"skews,omitempty"`
}

// Choices compares a sample of the bindings with all the nodes that were feasible.
type Choices struct {
	Pods int `json:"pods"`
	// LeftOut counts the sampled bindings that were not judged: to a nominated node, or to one that the replay finds infeasible.
	LeftOut int `json:"leftOut,omitempty"`
	// ScoreLost is the mean of the best node's total less the chosen one's, in weighted points.
	ScoreLost float64 `json:"scoreLost"`
	// ScoreLostShare is the mean of that loss as a share of the best node's total.
	ScoreLostShare float64 `json:"scoreLostShare"`
	// BestNodeShare is the share of the pods that lost nothing.
	BestNodeShare float64      `json:"bestNodeShare"`
	Preferences   []Preference `json:"preferences,omitempty"`
}

// Preference counts, for one kind of soft preference, those that some feasible
// node met, and how many of these the chosen node did not.
type Preference struct {
	Kind       string `json:"kind"`
	Attainable int    `json:"attainable"`
	Missed     int    `json:"missed"`
}

// MissedShare is the share missed of all attainable preferences, if there were any.
func (c *Choices) MissedShare() (share float64, known bool) {
	var attainable, missed int
	for _, p := range c.Preferences {
		attainable, missed = attainable+p.Attainable, missed+p.Missed
	}
	return float64(missed) / float64(max(1, attainable)), attainable > 0
}

// The names of a ResourceUse.
const (
	CPU    = "cpu"
	Memory = "memory"
	GPU    = "gpu"
)

// ResourceUse says how one resource is taken up, over the nodes that offer it and are open to some workload.
type ResourceUse struct {
	Name string `json:"name"`
	// Utilisation is the mean share of a node that is requested, and Spread its standard deviation.
	Utilisation float64 `json:"utilisation"`
	Spread      float64 `json:"spread"`
	// Stranded is the share of the total that is free on nodes with no room for any pod that would use it.
	Stranded float64 `json:"stranded"`
}

// Resource finds CPU, Memory or GPU.
func (q *Quality) Resource(name string) (use ResourceUse, known bool) {
	if i := slices.IndexFunc(q.Resources, func(r ResourceUse) bool { return r.Name == name }); i >= 0 {
		return q.Resources[i], true
	}
	return ResourceUse{}, false
}

// Skew is a workload's pods in its fullest domain less those in its emptiest.
type Skew struct {
	Workload string `json:"workload"`
	// Zone is nil unless the workload could use several zones.
	Zone *float64 `json:"zone,omitempty"`
	Host float64  `json:"host"`
}

// WorstSkew is the highest of any workload. Each is nil if none has it.
func (q *Quality) WorstSkew() (zone, host *float64) {
	for _, skew := range q.Skews {
		if skew.Zone != nil && (zone == nil || *skew.Zone > *zone) {
			zone = skew.Zone
		}
		if host == nil || skew.Host > *host {
			host = &skew.Host
		}
	}
	return zone, host
}

// Quality pools the sampled pods of the valid repeats, and averages their end
// states. It is nil unless every one of them has a Quality.
func (s Setting) Quality() *Quality {
	if len(s.Valid) == 0 || slices.ContainsFunc(s.Valid, func(c Cell) bool { return c.Quality == nil }) {
		return nil
	}
	var all Quality
	var nodes runningMean
	resources, skews := map[string]*[3]runningMean{}, map[string]*[2]runningMean{}
	for _, cell := range s.Valid {
		q := cell.Quality
		all.NodesUsed = nodes.add(q.NodesUsed)
		all.pool(q.Choices)
		all.Nominated += q.Nominated
		for _, caveat := range q.Caveats {
			findOrAppend(&all.Caveats, func(c string) bool { return c == caveat }, caveat)
		}
		for _, use := range q.Resources {
			means := entry(resources, use.Name)
			total := findOrAppend(&all.Resources, func(r ResourceUse) bool { return r.Name == use.Name }, use)
			total.Utilisation, total.Spread, total.Stranded = means[0].add(use.Utilisation), means[1].add(use.Spread), means[2].add(use.Stranded)
		}
		for _, skew := range q.Skews {
			means := entry(skews, skew.Workload)
			total := findOrAppend(&all.Skews, func(k Skew) bool { return k.Workload == skew.Workload }, skew)
			if total.Host = means[0].add(skew.Host); skew.Zone != nil {
				total.Zone = new(means[1].add(*skew.Zone))
			}
		}
	}
	return &all
}

func (q *Quality) pool(more *Choices) {
	if more == nil || more.Pods == 0 {
		return
	}
	if q.Choices == nil {
		q.Choices = &Choices{}
	}
	c := q.Choices
	c.Pods, c.LeftOut = c.Pods+more.Pods, c.LeftOut+more.LeftOut
	weight := float64(more.Pods) / float64(c.Pods)
	c.ScoreLost += weight * (more.ScoreLost - c.ScoreLost)
	c.ScoreLostShare += weight * (more.ScoreLostShare - c.ScoreLostShare)
	c.BestNodeShare = math.Min(1, c.BestNodeShare+weight*(more.BestNodeShare-c.BestNodeShare))
	for _, p := range more.Preferences {
		total := findOrAppend(&c.Preferences, func(other Preference) bool { return other.Kind == p.Kind }, Preference{Kind: p.Kind})
		total.Attainable, total.Missed = total.Attainable+p.Attainable, total.Missed+p.Missed
	}
}

type runningMean struct{ sum, count float64 }

// add returns the mean so far.
func (m *runningMean) add(value float64) float64 {
	m.sum, m.count = m.sum+value, m.count+1
	return m.sum / m.count
}

func entry[T any](m map[string]*T, key string) *T {
	if m[key] == nil {
		m[key] = new(T)
	}
	return m[key]
}
