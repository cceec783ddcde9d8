package moving

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

// Snapshot is the cluster at one moment, by namespace and name. Its objects are shared and read-only.
type Snapshot struct {
	Nodes []*corev1.Node
	// Pods leaves out those that have Succeeded or Failed.
	Pods []*corev1.Pod
	// Objects are of apikinds.Supporting, in that order.
	Objects []apikinds.Object
}

// stored is one version of an object. It is decoded when someone first asks, and never under the stage's lock.
type stored struct {
	once    sync.Once
	encoded []byte
	object  apikinds.Object
}

func store(object []byte) *stored { return &stored{encoded: bytes.Clone(object)} }

func decode[T apikinds.Object](s *stored, empty func() T) T {
	s.once.Do(func() {
		s.object = empty()
		_ = s.object.Unmarshal(s.encoded) // The server encoded it with these types.
		s.encoded = nil
	})
	return s.object.(T)
}

func emptyNode() *corev1.Node { return &corev1.Node{} }

func decodeAll[T apikinds.Object](all []*stored, empty func() T) []T {
	objects := make([]T, len(all))
	for i, s := range all {
		objects[i] = decode(s, empty)
	}
	slices.SortFunc(objects, func(a, b T) int {
		return cmp.Or(cmp.Compare(a.GetNamespace(), b.GetNamespace()), cmp.Compare(a.GetName(), b.GetName()))
	})
	return objects
}

// Snapshot is for controllers: a stage without one keeps no pod whole.
func (s *Stage) Snapshot() Snapshot {
	var nodes, pods []*stored
	objects := make([][]*stored, len(apikinds.Supporting))
	s.locked(func() {
		for _, n := range s.nodes {
			if n.exists {
				nodes = append(nodes, n.stored)
			}
		}
		for _, p := range s.pods {
			if p.stored != nil && !p.ended {
				pods = append(pods, p.stored)
			}
		}
		for kind, all := range s.objects {
			for _, object := range all {
				objects[kind] = append(objects[kind], object)
			}
		}
	})
	snapshot := Snapshot{Nodes: decodeAll(nodes, emptyNode), Pods: decodeAll(pods, func() *corev1.Pod { return &corev1.Pod{} })}
	for i, kind := range apikinds.Supporting {
		snapshot.Objects = append(snapshot.Objects, decodeAll(objects[i], kind.New)...)
	}
	return snapshot
}

// PoolOf is empty for a node of no pool.
func (s *Stage) PoolOf(node *corev1.Node) string { return node.Labels[profile.PoolLabel] }

// WorkloadOf names the pod's workload or Deployment, or else its template.
func (s *Stage) WorkloadOf(pod *corev1.Pod) string { return s.groupOfPod(pod).name }

// Replaceable says that the pod is one of a profile's Deployment.
func (s *Stage) Replaceable(pod *corev1.Pod) bool { return s.groupOfPod(pod).deployment != nil }

// StaysOnNode says that the pod belongs to its node, as a DaemonSet's does, so that a drain leaves it.
func (s *Stage) StaysOnNode(pod *corev1.Pod) bool {
	_, mirrors := pod.Annotations[corev1.MirrorPodAnnotationKey]
	for _, owner := range pod.OwnerReferences {
		if owner.Kind == daemonSetKind {
			return true
		}
	}
	return mirrors || s.groupOfPod(pod).perNode
}

func (s *Stage) groupOfPod(pod *corev1.Pod) *group {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.groupOf(objectName{Namespace: pod.Namespace, Name: pod.Name}, pod.Labels[profile.DeploymentLabel])
}
