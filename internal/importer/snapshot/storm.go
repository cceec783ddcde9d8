package snapshot

import (
	"cmp"
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/profile"
)

const (
	mostStormPods = 10_000
	mostWorkloads = 1_000
	fallbackName  = "plain-pod"
)

// ingredient is a shape that the storm may copy.
type ingredient struct {
	*shape
	// frequency counts its pods that can be copied.
	frequency int
	// room is how many copies a rehearsal placed, and full says that the next one did not fit.
	room int
	full bool
}

// addStorm has the shapes come as often as they occur, until they take half the room that they have.
// The other half is for a scheduler that packs them less well, in another order.
func (c *cluster) addStorm(ctx context.Context, p *profile.Profile, shapes []*shape) error {
	mix := c.mix(shapes)
	if len(mix) == 0 {
		c.say("No pod can be copied, so the storm is of plain ones with 100m and 500Mi.")
		p.Templates[fallbackName] = plainPod()
		mix = []*ingredient{{shape: &shape{name: fallbackName, template: plainPod()}, frequency: 1}}
	}
	counts, cut, err := c.portions(ctx, shapes, mix)
	if err != nil {
		return err
	}
	expect := profile.Expectation("")
	if sum(counts) == 0 {
		c.say("The cluster has no room for the storm, so its pods are expected to wait, unless they preempt others. Give a pool more room, or place fewer pods.")
		counts, expect = tally(turnsOf(frequencies(mix), min(sum(frequencies(mix)), mostStormPods)), len(mix)), profile.Wait
	} else {
		if len(cut) > 0 {
			c.say("Rarer in the storm than in the cluster, or missing from it, for want of room: %s.", some(cut))
		}
		c.say("The storm is %s, and fits the free room at this size. --nodes keeps the cluster's shape and fullness, but not the storm's share: scale --pods with it.",
			human.Plural(sum(counts), "pod"))
	}
	unit := 0
	for _, count := range counts {
		unit = gcd(unit, count)
	}
	for i, count := range counts {
		if count > 0 {
			p.Workloads = append(p.Workloads, profile.Workload{Template: mix[i].name, Weight: count / unit, Expect: expect})
		}
	}
	p.Load.Pods = sum(counts)
	return nil
}

// mix has the most frequent first.
func (c *cluster) mix(shapes []*shape) (mix []*ingredient) {
	tied := map[tie]int{}
	for _, s := range shapes {
		in := &ingredient{shape: s}
		for _, p := range s.pods {
			if tied[p.tie]++; p.tie == "" && !p.terminating {
				in.frequency++
			}
		}
		if in.frequency > 0 {
			mix = append(mix, in)
		}
	}
	for _, why := range ties {
		c.count(tied[why], "pod", "Placed, but not copied into the storm: %s "+string(why)+".")
	}
	slices.SortStableFunc(mix, func(a, b *ingredient) int { return cmp.Compare(b.frequency, a.frequency) })
	kept := min(len(mix), mostWorkloads)
	c.count(sum(frequencies(mix[kept:])), "pod", "Placed, but not copied into the storm: %s of shapes rarer than the first "+human.Count(mostWorkloads)+".")
	return mix[:kept]
}

// portions counts the storm's pods of each ingredient, and names those that get less than their share.
func (c *cluster) portions(ctx context.Context, shapes []*shape, mix []*ingredient) (counts []int, cut []string, err error) {
	weights := frequencies(mix)
	fitted, err := c.rehearse(ctx, shapes, mix, turnsOf(weights, 2*mostStormPods))
	if err != nil || len(fitted) == 0 {
		return nil, nil, err
	}
	// The first is too high if there is room for less than a round, and the second if small pods go on filling the gaps.
	pods := min(int(typicalRounds(mix)/2*float64(sum(weights))), fitted[len(fitted)/2], mostStormPods)
	if pods > sum(weights) {
		pods -= pods % sum(weights) // Whole rounds keep the proportions exact.
	}
	shares, scarce := tally(turnsOf(weights, pods), len(mix)), make([]int, len(mix))
	counts, fitting := slices.Clone(shares), slices.IndexFunc(mix, func(in *ingredient) bool { return in.room > 0 })
	for i, in := range mix {
		if in.full && shares[i] > in.room/2 {
			counts[i] = min(shares[i], (in.room+1)/2)
			scarce[i] = counts[i]
		}
	}
	// The storm is shuffled, so a scarce pod may come last, when the others have taken the gaps that it needs.
	// As many stay as fit once more after the whole storm.
	if sum(scarce) > 0 {
		if _, err := c.rehearse(ctx, shapes, mix, slices.Concat(turnsOf(counts, sum(counts)), turnsOf(scarce, sum(scarce)))); err != nil {
			return nil, nil, err
		}
	}
	for i, in := range mix {
		if scarce[i] > 0 {
			counts[i] = max(in.room-scarce[i], 0)
		}
		if counts[i] < shares[i] {
			cut = append(cut, in.name)
		}
	}
	if sum(counts) == 0 {
		counts[fitting] = 1
	}
	return counts, cut, nil
}

// typicalRounds is how many copies of itself the median pod has room for, of those that have any to share.
func typicalRounds(mix []*ingredient) float64 {
	rounds := func(in *ingredient) float64 {
		if !in.full {
			return 2 * mostStormPods
		}
		return float64(in.room) / float64(in.frequency)
	}
	roomy := slices.DeleteFunc(slices.Clone(mix), func(in *ingredient) bool { return in.full && in.room == 0 })
	slices.SortFunc(roomy, func(a, b *ingredient) int { return cmp.Compare(rounds(b), rounds(a)) })
	left := sum(frequencies(roomy))
	for _, in := range roomy {
		if left -= 2 * in.frequency; left < 0 {
			return rounds(in)
		}
	}
	return 0
}

// turnsOf staggers the ingredients, or a short storm would have none of the many that occur once.
func turnsOf(weights []int, n int) []int { return interleave(weights, n, golden) }

func frequencies(mix []*ingredient) []int {
	weights := make([]int, len(mix))
	for i, in := range mix {
		weights[i] = in.frequency
	}
	return weights
}

func tally(indexes []int, size int) []int {
	counts := make([]int, size)
	for _, i := range indexes {
		counts[i]++
	}
	return counts
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func plainPod() *corev1.Pod {
	requests := corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("100m"), corev1.ResourceMemory: resource.MustParse("500Mi")}
	return &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "c1", Image: "pause", Resources: requirements(requests)}}},
	}
}
