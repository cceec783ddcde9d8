// Package profile is the format of a profile: it reads one, checks it and lists its cells.
package profile

import (
	"maps"
	"math"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// Profile is a valid profile, with its defaults and overrides filled in.
type Profile struct {
	Name        string  `json:"name"`
	Description string  `json:"description,omitempty"`
	Seed        uint64  `json:"seed"`
	Repeats     int     `json:"repeats"`
	Cluster     Cluster `json:"cluster"`
	// Kubelets is nil if there are none.
	Kubelets *Kubelets `json:"kubelets,omitempty"`
	// Objects are of the kinds in apikinds.Supporting, as a client sends them.
	Objects []apikinds.Object `json:"objects,omitempty"`
	// Templates are pods as a client sends them: with a namespace, but no name and no server defaults.
	Templates map[string]*corev1.Pod `json:"templates"`
	Workloads []Workload             `json:"workloads"`
	Load      Offer                  `json:"load"`
	Scheduler Scheduler              `json:"scheduler"`
	Sweep     Axes                   `json:"sweep"`
	Faults    []Fault                `json:"faults,omitempty"`
	// Thresholds are requirements such as p99<50ms, for report gate.
	Thresholds []string `json:"thresholds,omitempty"`

	// Warnings name the settings that will have no effect.
	Warnings []string `json:"-"`
	// FullnessAt locates each value of that axis, for problems that only filling the cluster can find.
	FullnessAt map[int]yamldoc.Position `json:"-"`
}

// Workload is one ingredient of the storm.
type Workload struct {
	Template string      `json:"template"`
	Name     string      `json:"name"`
	Weight   int         `json:"weight"`
	Expect   Expectation `json:"expect"`
	// Variants, unless 0, splits it into as many workloads, whose rules each select their own pods.
	Variants int `json:"variants,omitzero"`
	// Lifetime, an apiext.Span, and FailShare replace the template's annotations if they are set.
	Lifetime  string   `json:"lifetime,omitempty"`
	FailShare *float64 `json:"failShare,omitempty"`
}

// Expectation is what should become of a workload's pods.
type Expectation string

// A pod that does not bind counts as infinitely late, unless it is expected to wait.
const (
	Bind Expectation = "bind"
	Wait Expectation = "wait"
)

// Offer says how many pods arrive, and when.
type Offer struct {
	// Pods is zero if Duration alone decides.
	Pods     int             `json:"pods,omitzero"`
	Duration metav1.Duration `json:"duration,omitzero"`
	Warmup   int             `json:"warmup"`
	Arrival  Arrival         `json:"arrival"`
	Backlog  int             `json:"backlog"`
	Timeout  metav1.Duration `json:"timeout"`
	// Generators is how many processes publish the pods. With 0, the coordinator does.
	Generators int `json:"generators,omitzero"`
	// MinPods lengthens a cell that would have fewer.
	MinPods int `json:"minPods,omitzero"`
	// Churn has an older pod leave for each measured one that binds.
	Churn bool `json:"churn,omitzero"`
	// Drain, unless 0, is how long after the last arrival a cell at a fixed rate is given up.
	Drain metav1.Duration `json:"drain,omitzero"`
}

// PodsAt is the number of measured pods in a cell of that rate.
func (o Offer) PodsAt(rate sweep.Rate) int {
	if rate == sweep.Max || o.Duration.Duration == 0 {
		return max(o.MinPods, o.Pods)
	}
	inDuration := int(min(math.Round(float64(rate)*o.Duration.Seconds()), math.MaxInt32))
	if o.Pods == 0 {
		return max(o.MinPods, inDuration)
	}
	return max(o.MinPods, min(o.Pods, inDuration))
}

// Arrival spreads the pods of a fixed rate over time. The rate is always the mean.
type Arrival struct {
	Shape Shape `json:"shape"`
	// From is a ramp's first rate as a multiple of the mean, which makes its last one 2 - From.
	From float64 `json:"from,omitzero"`
	// Size is the number of pods in a burst.
	Size int `json:"size,omitzero"`
}

// Shape is a kind of arrival.
type Shape string

// The shapes of arrival.
const (
	Constant Shape = "constant"
	Poisson  Shape = "poisson"
	Ramp     Shape = "ramp"
	Bursts   Shape = "bursts"
)

// Axes are the settings whose every combination is a cell.
type Axes struct {
	Nodes yamldoc.OneOrMore[int] `json:"nodes"`
	// Percentages is nil where the scheduler's configurations decide.
	Percentages yamldoc.OneOrMore[int]        `json:"percentageOfNodesToScore,omitempty"`
	Rates       yamldoc.OneOrMore[sweep.Rate] `json:"rate"`
	Workers     yamldoc.OneOrMore[int]        `json:"workers"`
	Schedulers  yamldoc.OneOrMore[string]     `json:"scheduler"`
	RaceAxes
}

// Cells lists the sweep, with repeats outermost.
func (p *Profile) Cells() []sweep.Point {
	cells := make([]sweep.Point, p.Repeats)
	for i := range cells {
		cells[i].Repeat = i
	}
	cells = cross(cells, p.Sweep.Rates, func(c *sweep.Point, v sweep.Rate) { c.Rate = v })
	cells = cross(cells, p.Sweep.Nodes, func(c *sweep.Point, v int) { c.Nodes = v })
	cells = cross(cells, p.Sweep.Percentages, func(c *sweep.Point, v int) { c.Percentage = v })
	cells = cross(cells, slices.Sorted(maps.Keys(p.Scheduler.Configs)), func(c *sweep.Point, v string) {
		if c.Config = v; p.Sweep.Percentages == nil {
			c.Percentage = p.configuredPercentage(v)
		}
	})
	return p.crossRace(cross(cells, p.Sweep.Fullness, func(c *sweep.Point, v int) { c.Fullness = v }))
}

func cross[T any](cells []sweep.Point, axis []T, set func(*sweep.Point, T)) []sweep.Point {
	if len(axis) == 0 {
		return cells
	}
	crossed := make([]sweep.Point, 0, len(cells)*len(axis))
	for _, cell := range cells {
		for _, value := range axis {
			set(&cell, value)
			crossed = append(crossed, cell)
		}
	}
	return crossed
}

// Resolved writes the profile as one self-contained file, which offers the same load.
func (p *Profile) Resolved() ([]byte, error) { return yamldoc.Marshal(p) }
