package engine_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"pgregory.net/rapid"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/fixture"
)

// world plays the API server, which answers bindings and evictions late or not at all.
type world struct {
	*harness
	nodes     map[string]*corev1.Node
	pods      map[string]*corev1.Pod
	inFlight  map[string]*engine.Binding
	evicting  map[string]*engine.Eviction // by preemptor
	nominated map[string]string
	erred     bool // so a pod is backing off
}

func (w *world) nodeOf(pod *corev1.Pod) string {
	if b := w.inFlight[pod.Name]; b != nil {
		return b.Node
	}
	return pod.Spec.NodeName
}

func (w *world) view() (c naiveCluster, nominees map[string][]*corev1.Pod) {
	c, nominees = naiveCluster{}, map[string][]*corev1.Pod{}
	placed := map[string][]*corev1.Pod{}
	for name, pod := range w.pods {
		placed[w.nodeOf(pod)] = append(placed[w.nodeOf(pod)], pod)
		nominees[w.nominated[name]] = append(nominees[w.nominated[name]], pod)
	}
	for name, node := range w.nodes {
		c[name] = naiveNode{node, placed[name]}
	}
	return c, nominees
}

// run checks each decision against the state that it was made in.
func (w *world) run(t *rapid.T) {
	for busy := true; busy; w.failures, w.evictions, w.bindings = nil, nil, nil {
		busy = w.Step(context.Background())
		for _, failure := range w.failures {
			w.erred = w.erred || failure.Reason == corev1.PodReasonSchedulerError
			if failure.Nomination != nil {
				w.nominated[failure.Pod.Name] = *failure.Nomination
			}
		}
		for _, e := range w.evictions {
			w.checkEviction(t, e)
		}
		for _, b := range w.bindings {
			pod := w.pods[b.Pod.Name]
			c, nominees := w.view()
			held := c.with(b.Node, c[b.Node].pods, ahead(nominees[b.Node], pod))
			expect(t, pod.Name+" was waiting", w.nodeOf(pod) == "" && w.evicting[pod.Name] == nil, true)
			expect(t, pod.Name+" fits on "+b.Node, c.fits(pod, b.Node), true)
			expect(t, pod.Name+" leaves the nominees their room", held.hasRoom(pod, b.Node), true)
			w.inFlight[pod.Name], w.nominated[pod.Name] = b, ""
		}
	}
}

func (w *world) checkEviction(t *rapid.T, e *engine.Eviction) {
	pod := e.Preemptor
	expect(t, pod.Name+" has no other eviction under way", w.evicting[pod.Name] == nil, true)
	expect(t, "nomination of "+pod.Name, w.nominated[pod.Name], e.Node)
	c, _ := w.view()
	spared := slices.DeleteFunc(slices.Clone(c[e.Node].pods), func(other *corev1.Pod) bool {
		return *other.Spec.Priority < *pod.Spec.Priority && slices.ContainsFunc(e.Victims, func(v engine.Victim) bool { return v.UID == other.UID })
	})
	expect(t, "victims of lower priority on "+e.Node, len(c[e.Node].pods)-len(spared), len(e.Victims))
	expect(t, pod.Name+" fits without its victims", c.with(e.Node, spared).fits(pod, e.Node), true)
	for _, displaced := range e.Displaced {
		w.nominated[displaced.Name] = ""
	}
	w.evicting[pod.Name] = e
}

func (w *world) check(t *rapid.T) {
	// Waiting out a backoff only when needed keeps the five-minute sweep from hiding a lost wake-up.
	if w.run(t); w.erred {
		w.now, w.erred = w.now.Add(11*time.Second), false
		w.run(t)
	}
	c, nominees := w.view()
	for _, pod := range sortedValues(w.pods) {
		// As in kube-scheduler, a pod that needs others placed hears of them once they are bound.
		needsOthers := pod.Spec.TopologySpreadConstraints != nil || pod.Spec.Affinity.PodAffinity != nil
		if w.nodeOf(pod) != "" || w.evicting[pod.Name] != nil || needsOthers && len(w.inFlight) > 0 {
			continue
		}
		for _, node := range sortedValues(w.nodes) {
			expect(t, pod.Name+" waits, though it fits on "+node.Name, c.fitsBeside(nominees[node.Name], pod, node.Name), false)
		}
	}
}

func TestEveryBindingFitsAndNoPodThatFitsWaits(t *testing.T) {
	evictions := 0
	fixture.Check(t, func(t *rapid.T) {
		w := &world{
			harness: newHarness(t, 0), nodes: map[string]*corev1.Node{}, pods: map[string]*corev1.Pod{},
			inFlight: map[string]*engine.Binding{}, evicting: map[string]*engine.Eviction{}, nominated: map[string]string{},
		}
		nodeName := func(t *rapid.T) string { return fixture.OneOf(t, "node", "n0", "n1", "n2") }
		created := 0
		t.Repeat(map[string]func(*rapid.T){
			"": w.check,
			"set node": func(t *rapid.T) {
				node := fixture.DrawHost(t, nodeName(t))
				w.nodes[node.Name] = node
				w.SetNode(node)
			},
			"delete node": func(t *rapid.T) {
				name := nodeName(t)
				delete(w.nodes, name)
				w.DeleteNode(name)
			},
			"create pods": func(t *rapid.T) {
				for range 3 {
					created++
					w.set(fixture.DrawNeighbour(t, fmt.Sprint("p", created)))
				}
			},
			"delete pod": func(t *rapid.T) { w.delete(fmt.Sprint("p", created-rapid.IntRange(0, created).Draw(t, "pod age"))) },
			"answer bindings": func(t *rapid.T) {
				for _, b := range sortedValues(w.inFlight) {
					w.answerBinding(t, b, nodeName(t))
				}
			},
			"answer evictions": func(t *rapid.T) {
				for _, e := range sortedValues(w.evicting) {
					evictions++
					w.answerEviction(t, e)
				}
			},
			"list again": func(*rapid.T) {
				w.ReplaceNodes(sortedValues(w.nodes))
				w.ReplacePods(sortedValues(w.pods))
			},
		})
	})
	expect(t, "some pods were preempted", evictions > 0, true)
}

func (w *world) set(pod *corev1.Pod) {
	w.pods[pod.Name] = pod
	w.SetPod(pod)
}

func (w *world) delete(name string) {
	delete(w.pods, name)
	delete(w.inFlight, name)
	w.DeletePod(types.UID(name))
}

func (w *world) answerBinding(t *rapid.T, b *engine.Binding, elsewhere string) {
	name, node := b.Pod.Name, b.Node
	delete(w.inFlight, name)
	switch fixture.OneOf(t, "answer", "bound", "refused", "bound by a rival") {
	case "refused":
		b.Done(errors.New("refused"))
		return
	case "bound":
		b.Done(nil)
	default:
		b.Done(errors.New("already assigned"))
		if b.Pod.Spec.Containers[0].Ports == nil { // preemption takes a shared port for free, which the twin does not model
			node = elsewhere
		}
	}
	w.set(fixture.On(node, w.pods[name]))
}

func (w *world) answerEviction(t *rapid.T, e *engine.Eviction) {
	delete(w.evicting, e.Preemptor.Name)
	answer := fixture.OneOf(t, "answer", "gone", "terminating", "refused")
	if answer == "refused" {
		e.Done(errors.New("refused"))
		w.erred = true
		return
	}
	for _, victim := range e.Victims {
		if pod := w.pods[victim.Name].DeepCopy(); pod != nil && pod.Spec.NodeName != "" && answer == "terminating" {
			pod.DeletionTimestamp = &metav1.Time{}
			w.set(pod)
		} else {
			w.delete(victim.Name)
		}
	}
	e.Done(nil)
}

func sortedValues[V any](m map[string]V) (values []V) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}
