// Package sweep names the points of a sweep, for the profiles that ask for
// them and the results that answer.
package sweep

import "fmt"

// Names on the scheduler axis: Podstorm's own, and the kube-scheduler on PATH.
const (
	Schedworker   = "schedworker"
	KubeScheduler = "kube-scheduler"
)

// Point is one cell's place on every axis.
type Point struct {
	Scheduler string `json:"scheduler"`
	// Config names the scheduler's configuration, and is empty if the profile has none.
	Config string `json:"config,omitempty"`
	Nodes  int    `json:"nodes"`
	// Percentage 0 is kube-scheduler's default, which adapts to cluster size.
	Percentage int  `json:"percentageOfNodesToScore"`
	Workers    int  `json:"workers"`
	Rate       Rate `json:"rate"`
	Repeat     int  `json:"repeat"`
	Race
	// Fullness is the percentage of the scarcest resource that is taken when the storm ends. With 0, nothing is added to reach one.
	Fullness int `json:"fullness,omitempty"`
}

// Variant keeps the axes that say who schedules, and under what conditions. Figures of two variants never share a line or a table.
func (p Point) Variant() Point {
	return Point{Scheduler: p.Scheduler, Config: p.Config, Workers: p.Workers, Race: p.Race, Fullness: p.Fullness}
}

// ID is unique within a run and safe as a file name.
func (p Point) ID() string {
	scheduler := p.Scheduler
	if p.Config != "" {
		scheduler += "+" + p.Config
	}
	return fmt.Sprintf("%s-n%d-p%d-w%d%s-r%s-%d", scheduler, p.Nodes, p.Percentage, p.Workers, p.ConditionsSlug(), p.Rate, p.Repeat)
}
