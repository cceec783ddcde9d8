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

func (c *converter) deletePods(at yamldoc.Value, op deletePodsOp) error {
	if skip, err := c.afterStorm(at); skip {
		return err
	}
	if op.Namespace == "" {
		return refuse(at, "deletePods needs a namespace")
	}
	// A step chooses by template, so the selector must come to the same.
	var picked, spared []string
	for _, b := range c.batches {
		if b.namespace != op.Namespace {
			continue
		}
		for _, r := range b.runs {
			some, all := matches(op.LabelSelector, r.pods)
			if some && !slices.Contains(picked, r.template) {
				picked = append(picked, r.template)
			}
			if !all {
				spared = append(spared, r.template)
			}
		}
		if _, all := matches(op.LabelSelector, b.pods); all {
			b.settled = true
		}
	}
	switch {
	case len(spared) == 0:
		picked = []string{""}
	case slices.ContainsFunc(spared, func(template string) bool { return slices.Contains(picked, template) }):
		return refuse(at.Key("labelSelector"), "a labelSelector that picks only some of a template's pods is not supported: give those an op of their own")
	case len(picked) > 1 && op.SkipWaitToCompletion && op.DeletePodsPerSecond > 0:
		c.note("The op at %s deletes the pods of %d templates side by side, each at its share of the rate.", at.Position(), len(picked))
	}
	rate := float64(op.DeletePodsPerSecond)
	if op.SkipWaitToCompletion && len(picked) > 1 {
		rate /= float64(len(picked))
	}
	for _, template := range picked {
		c.addStep(at, profile.Step{Do: profile.DeletePods, Namespace: op.Namespace, Template: template, PerSecond: rate, Background: op.SkipWaitToCompletion})
	}
	return nil
}
