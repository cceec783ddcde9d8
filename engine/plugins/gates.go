package plugins

import (
	"fmt"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// schedulingGates keeps a pod out of the queue until its last gate is removed.
type schedulingGates struct{}

func newSchedulingGates(*cluster.Cluster) engine.Plugin { return schedulingGates{} }

func (schedulingGates) Name() string { return SchedulingGates }

func (schedulingGates) PreEnqueue(pod *cluster.Pod) *engine.Status {
	var names []string
	for _, gate := range pod.Object.Spec.SchedulingGates {
		names = append(names, gate.Name)
	}
	if names == nil {
		return nil
	}
	return engine.Unresolvable(fmt.Sprint("waiting for scheduling gates: ", names))
}

// WakesOn names no event: only a change to the pod itself opens a gate.
func (schedulingGates) WakesOn() engine.EventKind { return 0 }

func (schedulingGates) Helps(*cluster.Pod, engine.Event) bool { return false }
