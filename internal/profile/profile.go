package profile

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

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
	// Deployments stand before Prepare, whose steps come in order before the storm. Steps come during it.
	Deployments []Deployment `json:"deployments,omitempty"`
	Prepare     []Step       `json:"prepare,omitempty"`
	Steps       []Step       `json:"steps,omitempty"`
	// These three are nil unless the profile has them.
	Autoscaler  *Autoscaler  `json:"autoscaler,omitempty"`
	Descheduler *Descheduler `json:"descheduler,omitempty"`
	Traffic     *Traffic     `json:"traffic,omitempty"`
	// Thresholds are requirements such as p99<50ms, for report gate.
	Thresholds []string `json:"thresholds,omitempty"`

	// Warnings name the settings that will have no effect.
	Warnings []string `json:"-"`
	// FullnessAt locates each value of that axis, for problems that only filling the cluster can find.
	FullnessAt map[int]yamldoc.Position `json:"-"`
}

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
