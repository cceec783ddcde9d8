package fakeapi_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// podState is a pod that exists if it has a mark. Each write brings a value of its own.
type podState struct{ mark, node string }

func stateOf(pod *corev1.Pod) podState { return podState{pod.Labels["mark"], pod.Spec.NodeName} }

type call struct {
	verb, name, value string
	// basis is the pod as the client last saw it, on which an update rests.
	basis podState
}

type answer struct {
	reason metav1.StatusReason
	seen   podState
}

// specified is what Kubernetes answers, and leaves behind, for one call at a time.
func specified(now podState, c call) (answer, podState) {
	switch {
	case c.verb == "create" && now.mark != "":
		return answer{reason: metav1.StatusReasonAlreadyExists}, now
	case c.verb != "create" && now.mark == "":
		return answer{reason: metav1.StatusReasonNotFound}, now
	case c.verb == "bind" && now.node != "", c.verb == "update" && now != c.basis:
		return answer{reason: metav1.StatusReasonConflict}, now
	case c.verb == "bind":
		return answer{}, podState{now.mark, c.value}
	case c.verb == "delete":
		return answer{}, podState{}
	case c.verb != "get":
		now.mark = c.value
	}
	return answer{seen: now}, now
}

var podModel = porcupine.Model{
	Init: func() any { return podState{} },
	Step: func(state, input, output any) (bool, any) {
		want, next := specified(state.(podState), input.(call))
		return output == want, next
	},
	Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
		byName := map[string][]porcupine.Operation{}
		for _, op := range history {
			byName[op.Input.(call).name] = append(byName[op.Input.(call).name], op)
		}
		return slices.Collect(maps.Values(byName))
	},
}

// perform returns the pod that the server answers with, if any.
func (c cluster) perform(ctx context.Context, do call, basis *corev1.Pod) (*corev1.Pod, error) {
	labels := map[string]string{"mark": do.value}
	switch do.verb {
	case "create":
		pod := newPod(do.name)
		pod.Labels = labels
		return c.pods.Create(ctx, pod, metav1.CreateOptions{})
	case "update":
		pod := basis.DeepCopy()
		pod.Labels = labels
		return c.pods.Update(ctx, pod, metav1.UpdateOptions{})
	case "patch":
		return c.pods.Patch(ctx, do.name, types.MergePatchType, fmt.Appendf(nil, `{"metadata":{"labels":{"mark":%q}}}`, do.value), metav1.PatchOptions{})
	case "bind":
		return nil, c.bind(ctx, do.name, do.value)
	case "delete":
		return nil, c.pods.Delete(ctx, do.name, metav1.DeleteOptions{})
	}
	return c.pods.Get(ctx, do.name, metav1.GetOptions{})
}

func (c cluster) act(t *testing.T, client int, clock func() int64) (history []porcupine.Operation) {
	verbs := []string{"create", "get", "get", "update", "update", "patch", "bind", "delete"}
	random, known := rand.New(rand.NewPCG(1, uint64(client))), map[string]*corev1.Pod{}
	for i := range 300 {
		do := call{verb: verbs[random.IntN(len(verbs))], name: fmt.Sprint("p", random.IntN(3)), value: fmt.Sprintf("v%d-%d", client, i)}
		if basis := known[do.name]; basis != nil {
			do.basis = stateOf(basis)
		} else if do.verb == "update" {
			continue
		}
		called := clock()
		pod, err := c.perform(t.Context(), do, known[do.name])
		returned, got := clock(), answer{reason: apierrors.ReasonForError(err)}
		if err != nil && got.reason == "" {
			t.Error(err)
		} else if err == nil && pod != nil {
			got.seen, known[do.name] = stateOf(pod), pod
		}
		history = append(history, porcupine.Operation{ClientId: client, Input: do, Call: called, Output: got, Return: returned})
	}
	return history
}

func TestConcurrentHistoriesAreLinearizable(t *testing.T) {
	c, started := newCluster(t), time.Now()
	histories := make([][]porcupine.Operation, 6)
	var clients sync.WaitGroup
	for client := range histories {
		clients.Go(func() { histories[client] = c.act(t, client, func() int64 { return int64(time.Since(started)) }) })
	}
	clients.Wait()
	history := slices.Concat(histories...)
	if verdict := porcupine.CheckOperationsTimeout(podModel, history, time.Minute); verdict != porcupine.Ok {
		t.Fatalf("the history of %d calls is %s", len(history), verdict)
	}

	// The check has teeth: a read that goes back to the client's first sight of a pod fails it.
	first := map[string]podState{}
	for i, op := range history[:len(histories[0])] {
		if name, seen := op.Input.(call).name, op.Output.(answer).seen; first[name].mark == "" {
			first[name] = seen
		} else if op.Input.(call).verb == "get" {
			history[i].Output = answer{seen: first[name]}
		}
	}
	if porcupine.CheckOperations(podModel, history) {
		t.Error("stale reads pass as linearizable")
	}
}
