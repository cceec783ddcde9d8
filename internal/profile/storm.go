package profile

import (
	"cmp"
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/sweep"
)

// Workload is one ingredient of the storm.
type Workload struct {
	Template string      `json:"template"`
	Name     string      `json:"name"`
	Weight   int         `json:"weight"`
	Expect   Expectation `json:"expect"`
	// Pods is set where the order is Listed. Weight then deals only the warm-up, as it does beside a trace.
	Pods int `json:"pods,omitzero"`
	// Variants, unless 0, splits it into as many workloads, whose rules each select their own pods.
	Variants int `json:"variants,omitzero"`
	// Lifetime, an apiext.Span, and FailShare replace the template's annotations if they are set.
	Lifetime  string   `json:"lifetime,omitempty"`
	FailShare *float64 `json:"failShare,omitempty"`
}

// Share is the workload's part of the measured pods, in relation to the others'.
func (w Workload) Share() int { return cmp.Or(w.Pods, w.Weight) }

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
	// Order is empty for workloads that are shuffled together.
	Order Order `json:"order,omitempty"`
	// Generators is how many processes publish the pods. With 0, the coordinator does.
	Generators int `json:"generators,omitzero"`
	// MinPods lengthens a cell that would have fewer.
	MinPods int `json:"minPods,omitzero"`
	// Churn has an older pod leave for each measured one that binds.
	Churn bool `json:"churn,omitzero"`
	// Drain, unless 0, is how long after the last arrival a cell at a fixed rate is given up.
	Drain metav1.Duration `json:"drain,omitzero"`
}

// Order says how the workloads take the storm's slots.
type Order string

// Listed has the workloads come one after another. Loading leaves Shuffled, the default, empty.
const (
	Listed   Order = "listed"
	Shuffled Order = "shuffled"
)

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
	// File holds a trace, in the format of package tracefile. Load makes the path absolute, and LoadResolved clears it.
	File string `json:"file,omitempty"`
	// SHA256 is that file's. Load fills it in.
	SHA256 string `json:"sha256,omitempty"`
}

// Shape is a kind of arrival.
type Shape string

// The shapes of arrival.
const (
	Constant Shape = "constant"
	Poisson  Shape = "poisson"
	Ramp     Shape = "ramp"
	Bursts   Shape = "bursts"
	Trace    Shape = "trace"
)
