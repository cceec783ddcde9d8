package profile

import (
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
)

// Action is a kind of step.
type Action string

// The actions on pods and other objects.
const (
	CreatePods Action = "createPods"
	DeletePods Action = "deletePods"
	Barrier    Action = "barrier"
	Sleep      Action = "sleep"
	Create     Action = "create"
	Cycle      Action = "cycle"
	Scale      Action = "scale"
)

// The actions on nodes.
const (
	Join    Action = "join"
	Fail    Action = "fail"
	Drain   Action = "drain"
	Upgrade Action = "upgrade"
	Remove  Action = "remove"
)

// Milestone is how far pods must have come for a step to end.
type Milestone string

// A pod is Attempted once it is bound, unschedulable or gated.
const (
	Created   Milestone = "created"
	Attempted Milestone = "attempted"
	Bound     Milestone = "bound"
)

// Step is a change to the cluster. Which of its fields apply depends on Do.
type Step struct {
	// At counts from the first measured arrival.
	At         metav1.Duration `json:"at,omitzero"`
	Do         Action          `json:"do"`
	Background bool            `json:"background,omitzero"`

	Template   string            `json:"template,omitempty"`
	Count      int               `json:"count,omitzero"`
	Until      Milestone         `json:"until,omitempty"`
	Namespace  string            `json:"namespace,omitempty"`
	Namespaces []string          `json:"namespaces,omitempty"`
	Finalizers []string          `json:"finalizers,omitempty"`
	PerSecond  float64           `json:"perSecond,omitzero"`
	For        metav1.Duration   `json:"for,omitzero"`
	Objects    []apikinds.Object `json:"objects,omitempty"`
	Every      metav1.Duration   `json:"every,omitzero"`
	Keep       int               `json:"keep,omitzero"`

	// Deployment is scaled to Replicas.
	Deployment string `json:"deployment,omitempty"`
	Replicas   *int   `json:"replicas,omitempty"`

	// Pool and Zone narrow the nodes, of which the step takes Count, a Share, or else all.
	Pool  string  `json:"pool,omitempty"`
	Zone  string  `json:"zone,omitempty"`
	Share float64 `json:"share,omitzero"`
	// Toleration is how long pods stay on a failed node, in place of the 300 s that they tolerate by default.
	Toleration *metav1.Duration `json:"toleration,omitempty"`
	// Timeout gives up each drain.
	Timeout metav1.Duration `json:"timeout,omitzero"`
	Surge   int             `json:"surge,omitzero"`
	Boot    metav1.Duration `json:"boot,omitzero"`
}

// Moves says that the cluster changes by more than the storm's pods.
func (p *Profile) Moves() bool {
	return len(p.Deployments)+len(p.Prepare)+len(p.Steps) > 0 || p.Autoscaler != nil || p.Descheduler != nil
}

// Scaled turns a count for the cluster as written into one for a cluster of that many nodes. Only 0 becomes 0.
func (p *Profile) Scaled(count, nodes int) int {
	if count <= 0 {
		return 0
	}
	return max(1, int(math.Round(float64(count)*float64(nodes)/float64(max(1, p.Cluster.Size())))))
}
