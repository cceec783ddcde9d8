package quality

import (
	"slices"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/result"
)

// choices adds up the sampled bindings.
type choices struct {
	judged, best    int
	lost, lostShare float64
	preferences     preferences
	// These are left out: a preemptor takes its nominated node unscored, and an infeasible node has no score.
	nominated, infeasible int
	// left counts the pods that gave up their room since the first binding judged, and leftBetween those up to the last.
	left, leftBetween int
	// moved says that a node came or went since the first, and movedBetween before the last.
	moved, movedBetween bool
}

func (c *choices) judge(framework *engine.Framework, pod *cluster.Pod, chosen cluster.NodeID) error {
	feasible, totals, err := framework.Rank(pod)
	if err != nil {
		return err
	}
	i := slices.Index(feasible, chosen)
	if i < 0 {
		c.infeasible++
		return nil
	}
	c.judged, c.leftBetween, c.movedBetween = c.judged+1, c.left, c.moved
	if top := slices.Max(totals); totals[i] == top {
		c.best++
	} else {
		lost := float64(top - totals[i])
		c.lost, c.lostShare = c.lost+lost, c.lostShare+lost/float64(top)
	}
	return c.preferences.judge(pod, chosen, feasible)
}

func (c *choices) noteDeparture() {
	if c.judged > 0 {
		c.left++
	}
}

func (c *choices) figures() *result.Choices {
	if c.judged == 0 {
		return nil
	}
	pods := float64(c.judged)
	return &result.Choices{
		Pods: c.judged, LeftOut: c.nominated + c.infeasible, Preferences: c.preferences.figures(),
		ScoreLost: c.lost / pods, ScoreLostShare: c.lostShare / pods, BestNodeShare: float64(c.best) / pods,
	}
}

func (c *choices) caveats(measured int) (caveats []string) {
	if 10*c.infeasible > c.judged+c.infeasible {
		caveats = append(caveats, "over a tenth of the sample is left out, for going to nodes that the replay finds infeasible")
	}
	if c.judged == 0 && c.nominated > 0 {
		caveats = append(caveats, "no score is judged, since the sampled pods took the nodes that preemption nominated")
	}
	if 100*c.leftBetween > measured {
		caveats = append(caveats, "pods left during the storm, so even 100% loses score to room freed after a decision, which blurs small differences")
	}
	if c.movedBetween {
		caveats = append(caveats, "nodes came or went during the storm, so a pod may be judged against one that the scheduler had not yet heard of")
	}
	return caveats
}
