package quality

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/result"
)

func TestFiguresAgreeWithANaiveTwin(t *testing.T) {
	const warmup, slots = 10, 110
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 0))
		w, want := newWorld(random, 20), &result.Choices{}
		for _, k := range kinds {
			want.Preferences = append(want.Preferences, result.Preference{Kind: k.name})
		}
		for slot := range slots {
			workload := workloads[random.IntN(len(workloads))]
			pod := newPod(workload, slot)
			w.write(journal.Created, podResource, pod)
			if len(w.bound) > 0 && random.IntN(3) == 0 {
				w.disturb(random)
			}
			totals := w.totals(pod)
			feasible := slices.Sorted(maps.Keys(totals))
			if len(feasible) == 0 {
				continue
			}
			chosen, top := feasible[random.IntN(len(feasible))], slices.Max(slices.Collect(maps.Values(totals)))
			if lost := float64(top - totals[chosen]); slot >= warmup {
				want.Pods, want.ScoreLost, want.ScoreLostShare = want.Pods+1, want.ScoreLost+lost, want.ScoreLostShare+lost/float64(max(1, top))
				if lost == 0 {
					want.BestNodeShare++
				}
				w.tallyWishes(want.Preferences, workload, chosen, feasible)
			}
			w.bind(pod, chosen)
		}
		pods := float64(want.Pods)
		want.ScoreLost, want.ScoreLostShare, want.BestNodeShare = want.ScoreLost/pods, want.ScoreLostShare/pods, want.BestNodeShare/pods
		naive := &result.Quality{Choices: want}
		w.describeEnd(naive, warmup)
		if diff := cmp.Diff(naive, w.judged(t, Options{Warmup: warmup, Slots: slots}), cmpopts.EquateApprox(0, 1e-6), cmpopts.IgnoreFields(result.Quality{}, "Caveats")); diff != "" {
			t.Fatalf("seed %d (-naive +judged):\n%s", seed, diff)
		}
	}
}

// storm creates all pods and then binds them in order, each to the node that pick takes of the feasible ones, worst first.
func storm(slots int, pick func(ranked []string) string) (w *world, bindings []journal.Change) {
	w = newWorld(rand.New(rand.NewPCG(1, 1)), 30)
	var pods []*corev1.Pod
	for slot := range slots {
		pods = append(pods, newPod(workloads[slot%4], slot))
		w.write(journal.Created, podResource, pods[slot])
	}
	for _, pod := range pods {
		totals := w.totals(pod)
		w.bind(pod, pick(slices.SortedStableFunc(slices.Values(slices.Sorted(maps.Keys(totals))), func(a, b string) int { return int(totals[a] - totals[b]) })))
	}
	return w, w.history[len(w.history)-slots:]
}

func best(ranked []string) string { return ranked[len(ranked)-1] }

func TestQueueOrderUndoesConcurrentBindingAndHidesNoLoss(t *testing.T) {
	const slots = 60
	for name, pick := range map[string]func([]string) string{"best": best, "middling": func(r []string) string { return r[len(r)/2] }} {
		w, bindings := storm(slots, pick)
		want := w.judged(t, Options{Slots: slots})
		if flawless := want.Choices.ScoreLost == 0; flawless != (name == "best") {
			t.Errorf("%s: %+v", name, want.Choices)
		}
		for group := range slices.Chunk(bindings, 12) {
			slices.Reverse(group)
		}
		if got := w.judged(t, Options{Slots: slots}); got.Choices.ScoreLost == want.Choices.ScoreLost {
			t.Errorf("%s: the order of commits made no difference", name)
		}
		if diff := cmp.Diff(want, w.judged(t, Options{Slots: slots, QueueOrder: true})); diff != "" {
			t.Errorf("%s (-in order +put back):\n%s", name, diff)
		}
	}
}

func TestQueueOrderMovesOnlyWhatIsCertain(t *testing.T) {
	w := &world{}
	var pods []*corev1.Pod
	for slot, priority := range []int32{-1, 0, 5, 0, 0, 0} {
		pods = append(pods, newPod("p", slot))
		pods[slot].Spec.Priority = &priority
		w.write(journal.Created, podResource, pods[slot])
	}
	w.write(journal.Updated, podResource, pods[1]) // a failed attempt
	for _, slot := range []int{4, 5, 3, 2, 1, 0} {
		w.bind(pods[slot], "n")
	}
	var got []string
	order := newQueueOrder(func(change journal.Change) error {
		_, _, name := change.Key.Split()
		got = append(got, name)
		return nil
	})
	for _, change := range w.history {
		_ = order.add(change)
	}
	_ = order.flush()
	if want := []string{"p-2", "p-3", "p-4", "p-5", "p-1", "p-0"}; !slices.Equal(got[7:], want) {
		t.Errorf("bindings %q, want %q", got[7:], want)
	}
}

func TestBindingsWithoutAScoreAreLeftOut(t *testing.T) {
	w, _ := storm(1, best)
	preemptor, stray, direct := newPod("fast", 1), newPod("fast", 2), newPod("fast", 3)
	direct.Spec.NodeName = "n1"
	for _, pod := range []*corev1.Pod{preemptor, stray, direct} {
		w.write(journal.Created, podResource, pod)
	}
	preemptor.Status.NominatedNodeName = "n0"
	w.write(journal.Updated, podResource, preemptor)
	w.bind(preemptor, "n0")
	w.bind(stray, "gone")
	if q := w.judged(t, Options{Slots: 4}); q.Choices.Pods != 1 || q.Choices.LeftOut != 2 || len(q.Caveats) != 1 {
		t.Errorf("choices %+v, caveats %q", q.Choices, q.Caveats)
	}
}

func TestASampleOfPreemptorsKeepsItsCount(t *testing.T) {
	w, _ := storm(0, best)
	preemptor := newPod("fast", 0)
	w.write(journal.Created, podResource, preemptor)
	preemptor.Status.NominatedNodeName = "n0"
	w.write(journal.Updated, podResource, preemptor)
	w.bind(preemptor, "n0")
	if q := w.judged(t, Options{Slots: 1}); q.Choices != nil || q.Nominated != 1 || !strings.Contains(strings.Join(q.Caveats, ""), "nominated") {
		t.Errorf("%+v", q)
	}
}

func TestPodsThatLeaveDuringTheStormAreFlagged(t *testing.T) {
	w, _ := storm(4, best)
	w.write(journal.Deleted, podResource, w.bound[0])
	if q := w.judged(t, Options{Slots: 5}); q.Caveats != nil {
		t.Errorf("after the last binding: %q", q.Caveats)
	}
	late := newPod("fast", 4)
	w.write(journal.Created, podResource, late)
	w.bind(late, w.bound[0].Spec.NodeName)
	if q := w.judged(t, Options{Slots: 5}); len(q.Caveats) != 1 || !strings.Contains(q.Caveats[0], "pods left") {
		t.Errorf("between bindings: %q", q.Caveats)
	}
}

func TestRoomForAnyPodOfATraceIsNotStranded(t *testing.T) {
	const gpu = "podstorm.io/gpu-milli"
	list := func(cpu, memory, gpus int64) corev1.ResourceList {
		return corev1.ResourceList{
			"cpu": *resource.NewQuantity(cpu, resource.DecimalSI), "memory": *resource.NewQuantity(memory<<30, resource.BinarySI), gpu: *resource.NewQuantity(gpus, resource.DecimalSI),
		}
	}
	w := newWorld(rand.New(rand.NewPCG(1, 1)), 0)
	// Only the third pod fits the first node, and only the second the next. The last has room for none.
	for i, offers := range []corev1.ResourceList{list(2, 8, 1000), list(8, 2, 1000), list(2, 2, 2000)} {
		node := &corev1.Node{Status: corev1.NodeStatus{Allocatable: offers}}
		node.Name, offers["pods"] = "n"+strconv.Itoa(i), resource.MustParse("9")
		w.write(journal.Created, nodeResource, node)
	}
	for slot, requests := range []corev1.ResourceList{list(9, 9, 500), list(4, 1, 0), list(1, 4, 500), list(9, 9, 500)} {
		pod := newPod("fast", slot)
		pod.Spec = corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}}}}
		w.write(journal.Created, podResource, pod)
	}
	want := []result.ResourceUse{{Name: result.CPU, Stranded: 2. / 12}, {Name: result.Memory, Stranded: 2. / 12}, {Name: result.GPU, Stranded: 3. / 4}}
	if diff := cmp.Diff(want, w.judged(t, Options{Slots: 4, OwnRequests: true}).Resources, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Errorf("(-want +judged):\n%s", diff)
	}
}

func TestScoresFollowTheConfigurationAndFlagTheRest(t *testing.T) {
	w, _ := storm(40, func(ranked []string) string { return ranked[0] })
	onlyOwn := configv1.PluginSet{Disabled: []configv1.Plugin{{Name: "*"}}, Enabled: []configv1.Plugin{{Name: "Cheapest"}}}
	q := w.judged(t, Options{Slots: 40, Config: &configv1.KubeSchedulerConfiguration{
		Extenders: []configv1.Extender{{}}, Profiles: []configv1.KubeSchedulerProfile{{Plugins: &configv1.Plugins{Score: onlyOwn}}},
	}})
	if all := strings.Join(q.Caveats, "\n"); q.Choices.ScoreLost != 0 || !strings.Contains(all, `the engine has no plugin "Cheapest"`) || !strings.Contains(all, "extenders") {
		t.Errorf("choices %+v, caveats %q", q.Choices, q.Caveats)
	}
}

func TestAFailureGivesNoFigures(t *testing.T) {
	w, _ := storm(5, best)
	broken := slices.Clone(w.history)
	broken[0].Object = []byte{0xff}
	for want, history := range map[string][]journal.Change{"n0": broken, "the replay failed": w.history} {
		judge := NewJudge(Options{Slots: 5}) // without Find, the first pod panics
		for _, change := range history {
			judge.Observe(change)
		}
		if q, err := judge.Finish(); q != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %+v and %v, want an error with %q", q, err, want)
		}
	}
}

func TestTheSampleIsSeededAndMeasured(t *testing.T) {
	draw := func(repeat int) []int {
		return slices.Sorted(maps.Keys(drawSample(Options{Warmup: 500, Slots: 20500, Seed: 7, Repeat: repeat})))
	}
	if s := draw(1); len(s) != sampleSize || s[0] < 500 || s[len(s)-1] < 20480 || !slices.Equal(s, draw(1)) || slices.Equal(s, draw(2)) {
		t.Errorf("%d slots from %d to %d", len(s), s[0], s[len(s)-1])
	}
}
