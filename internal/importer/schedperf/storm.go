package schedperf

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const (
	defaultSteadyTime = 10 * time.Second
	// steadyPodsPerSecond turns a time into pods, since a storm at rate max has a number of pods.
	steadyPodsPerSecond = 1_000
)

// measurement follows which pods upstream measures. A cell has one storm, after all its other steps.
type measurement struct {
	// window is set between startCollectingMetrics and stopCollectingMetrics.
	window *selection
	storm  []*batch
	// leftOut are the ops since the last measured pods.
	leftOut []yamldoc.Value
	// steady is how long the storm's pods are replaced as they bind, or 0.
	steady time.Duration
}

func (m *measurement) stormBegun() bool { return len(m.storm) > 0 }

func (m *measurement) leaveOut(op yamldoc.Value) { m.leftOut = append(m.leftOut, op) }

func opcodeOf(op yamldoc.Value) string { return cmp.Or(field(op, "opcode").Text(), "createPods") }

// afterStorm says whether an op comes too late for a step. That is an error if it bears on what is measured.
func (m *measurement) afterStorm(op yamldoc.Value) (bool, error) {
	if m.window != nil && slices.ContainsFunc(m.storm, func(b *batch) bool { return !b.settled }) {
		return true, refuse(op, "%s while measured pods wait is not supported, as a storm cannot pause for it: move it before them", opcodeOf(op))
	}
	if m.stormBegun() {
		m.leaveOut(op)
	}
	return m.stormBegun(), nil
}

func (c *converter) startMetrics(at yamldoc.Value, op startMetricsOp) error {
	if c.window != nil {
		return refuse(at, "metrics are being collected already: put a stopCollectingMetrics before this")
	}
	for _, b := range c.batches {
		if some, _ := op.picks(b); some && !b.settled && !b.measured {
			return refuse(at, "startCollectingMetrics for pods that wait already (those of the op at line %d) is not supported, as a pod is measured from its arrival: create them after it", b.at.Position().Line)
		}
	}
	c.window = &op.selection
	return nil
}

func (c *converter) stopMetrics(at yamldoc.Value, _ op) error {
	if c.window == nil {
		return refuse(at, "no metrics are being collected: put a startCollectingMetrics before this")
	}
	c.window = nil
	return nil
}

func (m *measurement) measures(b *batch, op createPodsOp) (bool, error) {
	if op.CollectMetrics || m.window == nil {
		return op.CollectMetrics, nil
	}
	some, all := m.window.picks(b)
	if some && !all {
		return false, refuse(b.at, "measuring only some of an op's pods by a labelSelector is not supported: give those an op of their own")
	}
	return all, nil
}

func (c *converter) addToStorm(b *batch, op createPodsOp) error {
	if len(c.leftOut) > 0 {
		return refuse(c.leftOut[0], "%s between two measured ops is not supported, as a cell has one storm: move it before the first", opcodeOf(c.leftOut[0]))
	}
	if c.steady > 0 || op.SteadyState && c.stormBegun() {
		return refuse(b.at, "steadyState beside another measured op is not supported: measure one of them")
	}
	b.measured, b.settled = true, b.settled || op.CollectMetrics
	c.storm = append(c.storm, b)
	if err := c.register(b); err != nil || !op.SteadyState {
		return err
	}
	if _, firsts := shapes(b.pods); len(firsts) != 1 {
		return refuse(b.at.Key("steadyState"), "steadyState with pods that differ is not supported: use a template without {{.Index}}, and no volume templates")
	}
	steady, err := c.duration(b.at, op.timed)
	c.steady = cmp.Or(steady, defaultSteadyTime)
	return err
}

func (c *converter) finishStorm() error {
	if !c.stormBegun() {
		return refuse(c.entry.testCase.Key("workloadTemplate"), "no pods are measured: give a createPods collectMetrics: true and a count above 0")
	}
	if len(c.leftOut) > 0 {
		var opcodes []string
		for _, op := range c.leftOut {
			opcodes = append(opcodes, opcodeOf(op))
		}
		c.note("The ops after the measured pods are left out, as they change no figure: %s.", strings.Join(slices.Compact(opcodes), ", "))
	}
	load := &c.profile.Load
	names := map[string]bool{}
	for _, b := range c.storm {
		for _, r := range b.runs {
			c.addWorkload(b, r, names)
			load.Pods += len(r.pods)
		}
	}
	switch workloads := c.profile.Workloads; {
	case c.steady > 0:
		workloads[0].Pods = 0
		load.Churn, load.Backlog, load.Pods = true, load.Pods, max(load.Pods, int(c.steady.Seconds()*steadyPodsPerSecond))
		c.note("steadyState keeps %d pods waiting and deletes each as it binds. It lasts for %d pods instead of %v: --pods changes that.", load.Backlog, load.Pods, c.steady)
	case len(workloads) == 1:
		workloads[0].Pods = 0
	case len(c.storm) == 1 && c.storm[0].inTurn:
		toWeights(workloads)
		c.note("The kinds of measured pod are shuffled together in their proportions, where upstream makes them in turn.")
	default:
		load.Order, load.Pods = profile.Listed, 0
		if slices.ContainsFunc(c.storm, func(b *batch) bool { return b.inTurn }) {
			c.note("The kinds of measured pod that an op makes in turn come one kind after another.")
		}
		if len(c.storm) > 1 {
			c.note("The measured ops make one storm with one throughput, in which none waits for the pods before it to be bound.")
		}
	}
	return nil
}

func (c *converter) addWorkload(b *batch, r run, names map[string]bool) {
	w := profile.Workload{Template: r.template, Pods: len(r.pods)}
	if names[r.template] {
		w.Name = freeName(r.template, names)
	}
	names[cmp.Or(w.Name, w.Template)] = true
	if !b.settled { // Upstream does not insist that they bind.
		w.Expect = profile.Wait
	}
	c.origins.op(b.at, "workloads[%d]", len(c.profile.Workloads))
	c.profile.Workloads = append(c.profile.Workloads, w)
}

// toWeights turns the workloads' counts into the smallest weights of the same proportions.
func toWeights(workloads []profile.Workload) {
	divisor := 0
	for _, w := range workloads {
		for n := w.Pods; n != 0; {
			divisor, n = n, divisor%n
		}
	}
	for i := range workloads {
		workloads[i].Weight, workloads[i].Pods = workloads[i].Pods/divisor, 0
	}
}
