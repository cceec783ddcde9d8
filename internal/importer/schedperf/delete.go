package schedperf

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// anyTemplate makes a step take all pods of its namespace. It is also the only way to those of churn.
const anyTemplate = ""

func (c *converter) deletePods(at yamldoc.Value, op deletePodsOp) error {
	if skip, err := c.afterStorm(at); skip {
		return err
	}
	if op.Namespace == "" {
		return refuse(at, "deletePods needs a namespace")
	}
	// A step chooses by template, so the selector must come to the same.
	picked, spared := c.doom(op)
	switch {
	case len(spared) == 0:
		picked = []string{anyTemplate}
	case slices.Contains(picked, anyTemplate):
		return refuse(at.Key("labelSelector"), "a labelSelector that picks the pods of churn but spares others is not supported: give the churn a namespace of its own")
	case slices.ContainsFunc(spared, func(template string) bool { return slices.Contains(picked, template) }):
		return refuse(at.Key("labelSelector"), "a labelSelector that picks only some of a template's pods is not supported: give those an op of their own")
	}
	rate := float64(op.DeletePodsPerSecond)
	if op.SkipWaitToCompletion && len(picked) > 1 && rate > 0 {
		rate /= float64(len(picked))
		c.note("The op at %s deletes the pods of %d templates side by side, each at its share of the rate.", at.Position(), len(picked))
	}
	for _, template := range picked {
		c.addStep(at, profile.Step{Do: profile.DeletePods, Namespace: op.Namespace, Template: template, PerSecond: rate, Background: op.SkipWaitToCompletion})
	}
	return nil
}

// doom returns the templates in the op's namespace of which it picks some pods, and those of which it spares some.
func (c *converter) doom(op deletePodsOp) (picked, spared []string) {
	judge := func(r run) {
		some, all := matches(op.LabelSelector, r.pods)
		if some && !slices.Contains(picked, r.template) {
			picked = append(picked, r.template)
		}
		if !all {
			spared = append(spared, r.template)
		}
		if some && lingersOnlyUpstream(r.pods[0]) {
			c.note("Deleted pods go at once. Upstream has no kubelet, so there a bound pod with a grace period stays and keeps its room.")
		}
	}
	for _, b := range c.batches {
		if b.namespace != op.Namespace {
			continue
		}
		for _, r := range b.runs {
			judge(r)
		}
		if _, all := matches(op.LabelSelector, b.pods); all {
			b.settled = true
		}
	}
	for _, pod := range c.churnedPods {
		if pod.Namespace == op.Namespace {
			judge(run{anyTemplate, []*corev1.Pod{pod}})
		}
	}
	return picked, spared
}

func lingersOnlyUpstream(pod *corev1.Pod) bool {
	grace := pod.Spec.TerminationGracePeriodSeconds
	return len(pod.Finalizers) == 0 && (grace == nil || *grace != 0)
}
