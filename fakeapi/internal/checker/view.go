package checker

import (
	"hash/maphash"
	"iter"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

const podResource, nodeResource = "pods", "nodes"

// supporting has the other kinds that a filter reads, by resource, and followed names them all.
var supporting, followed = func() (map[string]apikinds.Kind, []string) {
	kinds, resources := map[string]apikinds.Kind{}, []string{nodeResource, podResource}
	for _, k := range apikinds.Supporting {
		if k.Group == storagev1.GroupName || slices.Contains([]string{"Namespace", "PersistentVolume", "PersistentVolumeClaim"}, k.Kind) {
			kinds[k.Plural], resources = k, append(resources, k.Plural)
		}
	}
	return kinds, resources
}()

// view is the cluster as the filters see it.
type view struct {
	cluster *cluster.Cluster
	// pods has those that take room or are nominated. Other pods are never decoded.
	pods       map[keyspace.ObjectKey]record
	podVersion uint64
	frameworks map[string]*engine.Framework
	hash       maphash.Hash
}

type record struct {
	pod *cluster.Pod
	// digest is set for a bound pod.
	digest uint64
}

func newView() *view {
	return &view{cluster: cluster.New(), pods: map[keyspace.ObjectKey]record{}, frameworks: map[string]*engine.Framework{}}
}

// everything yields what exists as if it had just been created.
func everything(tx store.Tx) iter.Seq[journal.Change] {
	return func(yield func(journal.Change) bool) {
		for _, resource := range followed {
			for key := range tx.Keys(resource, func(keyspace.ObjectKey) bool { return true }) {
				change := journal.Change{Op: journal.Created, Key: key, Object: tx.Get(key)}
				// Every kind has its metadata where a pod has, and the store wrote the number.
				change.Version, _ = strconv.ParseUint(string(protofield.Version.Bytes(change.Object)), 10, 64)
				if !yield(change) {
					return
				}
			}
		}
	}
}

func (v *view) apply(change journal.Change) error {
	switch resource := change.Key.Resource(); resource {
	case podResource:
		return v.applyToPod(change)
	case nodeResource:
		var node corev1.Node
		if err := node.Unmarshal(change.Object); err != nil {
			return err
		}
		if change.Op == journal.Deleted {
			v.cluster.DeleteNode(node.Name)
		} else {
			v.cluster.SetNode(&node)
		}
	default:
		object := supporting[resource].New()
		if err := object.Unmarshal(change.Object); err != nil {
			return err
		}
		if change.Op == journal.Deleted {
			v.cluster.DeleteObject(object)
		} else {
			v.cluster.SetObject(object)
		}
	}
	return nil
}

func (v *view) applyToPod(change journal.Change) error {
	v.podVersion = max(v.podVersion, change.Version)
	key, data := change.Key, change.Object
	phase, bound := corev1.PodPhase(protofield.PodPhase.Bytes(data)), len(protofield.PodNode.Bytes(data)) > 0
	gone := change.Op == journal.Deleted || phase == corev1.PodSucceeded || phase == corev1.PodFailed
	if gone || !bound && (len(protofield.PodNomination.Bytes(data)) == 0 || protofield.Deletion.Bytes(data) != nil) {
		v.forget(key)
		return nil
	}
	digest := v.digest(data)
	if bound && v.pods[key].digest == digest {
		return nil
	}
	var object corev1.Pod
	if err := object.Unmarshal(data); err != nil {
		return err
	}
	pod := v.cluster.NewPod(&object)
	if bound {
		v.place(key, pod, object.Spec.NodeName, digest)
		return nil
	}
	v.forget(key)
	v.cluster.Nominate(pod, object.Status.NominatedNodeName)
	v.pods[key] = record{pod: pod}
	return nil
}

// digest covers all that a filter reads of a bound pod, so that a kubelet's report costs no decoding.
func (v *view) digest(pod []byte) uint64 {
	v.hash.Reset()
	_, _ = v.hash.Write(protofield.PodSpec.Bytes(pod))
	for label := range protofield.Labels.Each(pod) {
		_, _ = v.hash.Write(label)
	}
	_, _ = v.hash.Write(protofield.Deletion.Bytes(pod))
	return v.hash.Sum64()
}

func (v *view) place(key keyspace.ObjectKey, pod *cluster.Pod, node string, digest uint64) {
	v.forget(key)
	v.cluster.Place(pod, node)
	pod.Object, v.pods[key] = nil, record{pod, digest}
}

func (v *view) forget(key keyspace.ObjectKey) {
	switch pod := v.pods[key].pod; {
	case pod == nil:
		return
	case pod.Node == cluster.NoNode:
		v.cluster.Nominate(pod, "")
	default:
		v.cluster.Remove(pod)
	}
	delete(v.pods, key)
}
