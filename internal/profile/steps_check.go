package profile

import (
	"slices"
	"strings"
	"time"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

const (
	defaultToleration = 5 * time.Second
	shortestCycle     = time.Millisecond
	mostKept          = 10_000
)

// stepKeys are what each action takes beside at, do and background.
var stepKeys = map[Action][]string{
	CreatePods: {"template", "count", "until", "namespaces", "finalizers"},
	DeletePods: {"namespace", "template", "perSecond"},
	Barrier:    {"until", "namespaces"},
	Sleep:      {"for"},
	Create:     {"objects"},
	Cycle:      {"objects", "every", "keep", "count"},
	Scale:      {"deployment", "replicas"},
	Join:       {"pool", "zone", "count", "boot"},
	Fail:       {"pool", "zone", "count", "share", "for", "toleration"},
	Drain:      {"pool", "zone", "count", "share", "for", "timeout"},
	Upgrade:    {"pool", "zone", "count", "share", "surge", "boot", "timeout"},
	Remove:     {"pool", "zone", "count", "share"},
}

// writtenStep is a step whose manifests are yet to be decoded.
type writtenStep struct {
	Step
	Objects []yamldoc.Value `json:"objects"`
}

func stepsOf(written []writtenStep) (steps []Step) {
	for _, w := range written {
		// Each is a place for checkObjects to fill.
		w.Step.Objects = slices.Grow(w.Step.Objects, len(w.Objects))[:len(w.Objects)]
		steps = append(steps, w.Step)
	}
	return steps
}

// stepChecker adds up what all steps make, in the largest cell.
type stepChecker struct {
	*loader
	pods, nodes int
	created     map[string]bool
}

func (l *loader) steps() {
	c := &stepChecker{loader: l, nodes: l.mostNodes()}
	c.checkList("prepare", l.Prepare)
	c.checkList("steps", l.Steps)
}

func (l *loader) mostNodes() int {
	return min(maxNodes, slices.Max(append([]int{1}, l.Sweep.Nodes...)))
}

func (c *stepChecker) checkList(section string, steps []Step) {
	list := c.root.Key(section)
	if !fewEntries(list, len(steps)) {
		return
	}
	actions := sortedWords(stepKeys)
	for i := range steps {
		at, s := list.Index(i), &steps[i]
		if when := at.Key("at"); section == "prepare" && when.Exists() {
			when.Problemf("these steps come one after another, before the storm: remove it, or move the step to steps")
		} else {
			checkDelay(when, s.At.Duration)
		}
		if oneOf(at.Key("do"), "action", string(s.Do), actions); stepKeys[s.Do] != nil {
			refuseOthersKeys(at, s.Do)
			c.checkStep(at, s)
		}
	}
}

func refuseOthersKeys(at yamldoc.Value, action Action) {
	for key, value := range at.Entries() {
		for _, keys := range stepKeys {
			if slices.Contains(keys, key) && !slices.Contains(stepKeys[action], key) {
				value.Problemf("%s does not have this, only %s: remove it", action, strings.Join(stepKeys[action], ", "))
				break
			}
		}
	}
}

func (c *stepChecker) checkStep(at yamldoc.Value, s *Step) {
	switch s.Do {
	case CreatePods:
		c.checkCreatePods(at, s)
	case DeletePods:
		c.checkDeletePods(at, s)
	case Barrier:
		checkMilestone(at.Key("until"), &s.Until)
		checkNamespaces(at.Key("namespaces"), s.Namespaces)
	case Sleep:
		if needs(at.Key("for"), "how long, such as 2s") {
			checkDuration(at.Key("for"), s.For.Duration)
		}
	case Create:
		c.checkObjects(at.Key("objects"), s)
	case Cycle:
		c.checkObjects(at.Key("objects"), s)
		checkCycle(at, s)
	case Scale:
		c.checkScale(at, s)
	case Join:
		c.checkJoin(at, s)
	default:
		c.checkChoice(at, s)
		c.checkNodeTimes(at, s)
	}
}

func checkCycle(at yamldoc.Value, s *Step) {
	if every := at.Key("every"); needs(every, "the time between two rounds, such as 1s") && (s.Every.Duration < shortestCycle || s.Every.Duration >= maxSchedule) {
		every.Problemf("%v is out of range: give %v or more, and less than 24h", s.Every.Duration, shortestCycle)
	}
	within(at.Key("keep"), s.Keep, 0, mostKept)
	if within(at.Key("count"), s.Count, 0, MaxPlaced) && s.Count > 0 && s.Keep > 0 {
		at.Key("count").Problemf("with keep, a cycle goes on until the cell ends: remove one of them")
	}
}

func (c *stepChecker) checkScale(at yamldoc.Value, s *Step) {
	var names []string
	for _, d := range c.Deployments {
		names = append(names, d.Name)
	}
	if len(names) == 0 {
		at.Key("do").Problemf("there is nothing to scale: list it under deployments")
	}
	oneOf(at.Key("deployment"), "deployment", s.Deployment, names)
	if needs(at.Key("replicas"), "how many pods it should have") && s.Replicas != nil {
		c.checkReplicas(at.Key("replicas"), *s.Replicas)
	}
}
