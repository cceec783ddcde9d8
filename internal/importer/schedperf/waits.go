package schedperf

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

func (c *converter) barrier(at yamldoc.Value, op barrierOp) error {
	step := profile.Step{Do: profile.Barrier}
	switch op.StageRequirement {
	case "", "Scheduled":
	case "Attempted":
		step.Until = profile.Attempted
	default:
		return refuse(at.Key("stageRequirement"), "there is no stage %q: use Scheduled or Attempted", op.StageRequirement)
	}
	if c.stormBegun() && c.window == nil {
		return nil // What binds after the measurement need not bind in it.
	}
	// A step chooses by namespace alone, so the selector must come to the same.
	var awaited, passed []string
	for _, b := range c.batches {
		if b.settled {
			continue
		}
		some, all := op.picks(b)
		if some && !slices.Contains(awaited, b.namespace) {
			awaited = append(awaited, b.namespace)
		}
		if !all {
			passed = append(passed, b.namespace)
		}
		b.settled = all && step.Until != profile.Attempted
	}
	if len(awaited) == 0 || c.stormBegun() {
		return nil // A cell awaits its storm by itself.
	}
	if slices.ContainsFunc(passed, func(namespace string) bool { return slices.Contains(awaited, namespace) }) {
		return refuse(at.Key("labelSelector"), "a barrier's labelSelector that picks only some of a namespace's waiting pods is not supported: give those a namespace of their own")
	}
	if len(passed) > 0 {
		step.Namespaces = awaited
	}
	c.addStep(at, step)
	return nil
}

func (c *converter) sleep(at yamldoc.Value, op sleepOp) error {
	pause, err := c.duration(at, op.timed)
	switch {
	case err != nil || pause == 0:
	case c.stormBegun():
		c.leaveOut(at)
	default:
		c.addStep(at, profile.Step{Do: profile.Sleep, For: metav1.Duration{Duration: pause}})
	}
	return err
}
