package engine

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/podstorm/podstorm/engine/cluster"
)

// MaxScore is the best score that a plugin can give.
const MaxScore = 100

// Normalize scales non-negative scores so that the largest becomes MaxScore. All zeros stay zeros.
func Normalize(scores []int64) {
	top := slices.Max(scores)
	if top == 0 {
		return
	}
	for i, score := range scores {
		scores[i] = MaxScore * score / top
	}
}

// score returns the nodes' weighted totals, which are valid until its next
// call. If observe is not nil, it sees each plugin's scores.
func (f *Framework) score(pod *cluster.Pod, nodes []cluster.NodeID, observe func(member, []int64)) ([]int64, error) {
	var skipped pluginSet
	for _, h := range f.preScores {
		status := h.plugin.PreScore(pod, nodes)
		if status.refuses() {
			return nil, pluginError("PreScore", h.name, status)
		}
		if status != nil {
			skipped |= h.bit
		}
	}

	f.scores, f.totals = resized(f.scores, len(nodes)), resized(f.totals, len(nodes))
	clear(f.totals)
	for _, h := range f.scorers {
		if skipped&h.bit != 0 {
			continue
		}
		clear(f.scores)
		h.plugin.Score(pod, nodes, f.scores)
		if bad := accumulate(f.totals, f.scores, h.weight); bad >= 0 {
			return nil, fmt.Errorf("plugin %q scored node %s %d, outside 0 to %d",
				h.name, f.cluster.Name(nodes[bad]), f.scores[bad], MaxScore)
		}
		if observe != nil {
			observe(h.member, f.scores)
		}
	}
	return f.totals, nil
}

// accumulate adds weighted scores to totals. It returns the index of a score out of range, or -1.
func accumulate(totals, scores []int64, weight int64) int {
	totals = totals[:len(scores)]
	for i, score := range scores {
		if uint64(score) > MaxScore {
			return i
		}
		totals[i] += weight * score
	}
	return -1
}

// pickBest returns the index of one of the highest totals, each as likely as the others.
func pickBest(totals []int64, random *rand.Rand) int {
	top := slices.Max(totals)
	// The indexes of the ties overwrite totals that have been read.
	ties := 0
	for i, total := range totals {
		totals[ties] = int64(i)
		if total == top {
			ties++
		}
	}
	return int(totals[random.IntN(ties)])
}

// pickAmongBest returns the index of a random one of the k highest totals. Equal totals are equally likely.
func pickAmongBest(totals []int64, k int, random *rand.Rand) int {
	ranked := slices.Clone(totals)
	slices.Sort(ranked)
	drawn := ranked[len(ranked)-1-random.IntN(min(k, len(ranked)))]
	for i, total := range totals {
		if total != drawn {
			totals[i] = -1
		}
	}
	return pickBest(totals, random)
}

func resized(buffer []int64, n int) []int64 { return slices.Grow(buffer[:0], n)[:n] }

func pluginError(point, plugin string, status *Status) error {
	return fmt.Errorf("running %s plugin %q: %s", point, plugin, status)
}
