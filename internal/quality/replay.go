package quality

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

const podResource, nodeResource = "pods", "nodes"

var supporting = func() map[string]apikinds.Kind {
	kinds := map[string]apikinds.Kind{}
	for _, kind := range apikinds.Supporting {
		kinds[kind.Plural] = kind
	}
	return kinds
}()

func followed(resource string) bool {
	if resource == podResource || resource == nodeResource {
		return true
	}
	_, supports := supporting[resource]
	return supports
}

// replay is the cluster as of the last change applied.
type replay struct {
	Options
	cluster *cluster.Cluster
	scoring *scoring
	sample  map[int]bool
	choices choices

	replicas replicas
	bound    map[keyspace.ObjectKey]boundPod
	nominees map[keyspace.ObjectKey]*cluster.Pod
	// workloads has the first pod of each or, with OwnRequests, the smallest: if any of its pods fits a node, one of these does.
	workloads map[string][]*cluster.Pod
}

type boundPod struct {
	*cluster.Pod
	digest uint64
}

func newReplay(options Options) (*replay, error) {
	c := cluster.New()
	scoring, err := newScoring(c, options.Config)
	return &replay{
		Options: options, cluster: c, scoring: scoring, sample: drawSample(options), choices: choices{preferences: preferences{cluster: c}},
		bound: map[keyspace.ObjectKey]boundPod{}, nominees: map[keyspace.ObjectKey]*cluster.Pod{}, workloads: map[string][]*cluster.Pod{},
	}, err
}

func (r *replay) apply(change journal.Change) (err error) {
	switch resource := change.Key.Resource(); {
	case resource == podResource:
		err = r.applyToPod(change)
	case resource == nodeResource:
		err = r.applyToNode(change)
	case followed(resource):
		err = r.applyToObject(change, supporting[resource].New())
	}
	if err != nil {
		return fmt.Errorf("%s at version %d: %w", change.Key, change.Version, err)
	}
	return nil
}

func (r *replay) applyToNode(change journal.Change) error {
	var node corev1.Node
	if err := node.Unmarshal(change.Object); err != nil {
		return err
	}
	r.choices.moved = r.choices.moved || change.Op != journal.Updated && r.choices.judged > 0
	if change.Op == journal.Deleted {
		r.cluster.DeleteNode(node.Name)
	} else {
		r.cluster.SetNode(&node)
	}
	return nil
}

func (r *replay) applyToObject(change journal.Change, object apikinds.Object) error {
	if err := object.Unmarshal(change.Object); err != nil {
		return err
	}
	if change.Op == journal.Deleted {
		r.cluster.DeleteObject(object)
	} else {
		r.cluster.SetObject(object)
	}
	return nil
}

func (r *replay) applyToPod(change journal.Change) error {
	if change.Op == journal.Created {
		if err := r.noteWorkload(change); err != nil {
			return err
		}
	}
	nominatedFor := r.dropNomination(change.Key)
	old, wasBound := r.bound[change.Key]
	phase := corev1.PodPhase(protofield.PodPhase.Bytes(change.Object))
	if change.Op == journal.Deleted || phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		if wasBound {
			r.cluster.Remove(old.Pod)
			delete(r.bound, change.Key)
			r.choices.noteDeparture()
		}
		return nil
	}
	node := string(protofield.PodNode.Bytes(change.Object))
	if node == "" {
		return r.nominate(change)
	}

	digest := r.replicas.digest(change.Object)
	switch {
	case wasBound && old.digest == digest:
		return nil
	case wasBound:
		r.cluster.Remove(old.Pod)
	case change.Op == journal.Updated:
		if err := r.judgeIfSampled(change, node, nominatedFor); err != nil {
			return err
		}
	}
	pod, err := r.replicas.podOf(r.cluster, change, digest)
	if err != nil {
		return err
	}
	r.cluster.Place(pod, node)
	r.bound[change.Key] = boundPod{pod, digest}
	return nil
}

func (r *replay) find(key keyspace.ObjectKey) (slot int, workload string, ok bool) {
	_, namespace, name := key.Split()
	return r.Find(namespace, name)
}

// noteWorkload takes shapes from the history, where the server's defaults have been applied.
func (r *replay) noteWorkload(change journal.Change) error {
	_, workload, ok := r.find(change.Key)
	known := r.workloads[workload]
	if !ok || known != nil && !r.OwnRequests {
		return nil
	}
	pod, err := decodePod(r.cluster, change.Object)
	if err == nil && !slices.ContainsFunc(known, func(other *cluster.Pod) bool { return standsFor(other, pod) }) {
		r.workloads[workload] = append(slices.DeleteFunc(known, func(other *cluster.Pod) bool { return standsFor(pod, other) }), pod)
	}
	return err
}

// standsFor says that small asks for the same resources as large, and for no more of any.
func standsFor(small, large *cluster.Pod) bool {
	return !slices.ContainsFunc(small.Requests, func(r cluster.Request) bool { return r.Amount > requestOf(large, r.Resource) }) &&
		!slices.ContainsFunc(large.Requests, func(r cluster.Request) bool { return r.Amount > 0 && requestOf(small, r.Resource) == 0 })
}

func requestOf(pod *cluster.Pod, resource *cluster.Resource) int64 {
	for _, r := range pod.Requests {
		if r.Resource == resource {
			return r.Amount
		}
	}
	return 0
}

func (r *replay) nominate(change journal.Change) error {
	node := protofield.PodNomination.Bytes(change.Object)
	if len(node) == 0 || protofield.Deletion.Bytes(change.Object) != nil {
		return nil
	}
	pod, err := decodePod(r.cluster, change.Object)
	if err == nil {
		r.cluster.Nominate(pod, string(node))
		r.nominees[change.Key] = pod
	}
	return err
}

// dropNomination returns the node that the pod was nominated for, if any.
func (r *replay) dropNomination(key keyspace.ObjectKey) string {
	pod := r.nominees[key]
	if pod == nil {
		return ""
	}
	r.cluster.Nominate(pod, "")
	delete(r.nominees, key)
	return pod.Object.Status.NominatedNodeName
}

func (r *replay) judgeIfSampled(binding journal.Change, node, nominatedFor string) error {
	if slot, _, ok := r.find(binding.Key); !ok || !r.sample[slot] {
		return nil
	}
	if node == nominatedFor {
		r.choices.nominated++
		return nil
	}
	pod, err := decodePod(r.cluster, binding.Object)
	if err != nil {
		return err
	}
	pod.Object.Spec.NodeName = "" // as the scheduler saw it
	chosen, _ := r.cluster.Lookup(node)
	return r.choices.judge(r.scoring.frameworks[r.scoring.profileOf(pod.Object)], pod, chosen)
}
