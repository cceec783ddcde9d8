package cluster

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Pod is the compact record of a pod: its identity, and a Shape shared with its replicas.
type Pod struct {
	*Shape
	Name string
	UID  types.UID
	// Object is the whole pod. It is nil for bound pods, of which there may be a million.
	Object      *corev1.Pod
	Node        NodeID
	Terminating bool

	position int32 // in its node's pods
}

// NewPod returns an unplaced record of object, which must not be modified afterwards.
func (c *Cluster) NewPod(object *corev1.Pod) *Pod {
	return &Pod{
		Shape:       c.shapeOf(object),
		Name:        object.Name,
		UID:         object.UID,
		Object:      object,
		Node:        NoNode,
		Terminating: object.DeletionTimestamp != nil,
	}
}

// Place puts an unplaced pod on a node, whether or not it fits and the node is known yet.
func (c *Cluster) Place(pod *Pod, node string) {
	if pod.Node != NoNode {
		panic(fmt.Sprintf("cluster: placing %s/%s on %s, but it is on %s", pod.Namespace, pod.Name, node, c.Name(pod.Node)))
	}
	pod.Node = c.slotFor(node)
	s := &c.slots[pod.Node]
	pod.position, s.pods = int32(len(s.pods)), append(s.pods, pod)
	pod.charge(+1)
	for _, o := range c.observers {
		o.PodPlaced(pod)
	}
}

// Remove takes a placed pod off its node. Place undoes it exactly, so the two make a what-if.
func (c *Cluster) Remove(pod *Pod) {
	for _, o := range c.observers {
		o.PodRemoved(pod)
	}
	pod.charge(-1)
	s := &c.slots[pod.Node]
	last := len(s.pods) - 1
	s.pods[pod.position] = s.pods[last]
	s.pods[pod.position].position = pod.position
	s.pods[last], s.pods = nil, s.pods[:last]
	c.releaseIfUnused(pod.Node)
	pod.Node = NoNode
}

func (p *Pod) charge(sign int64) {
	for _, request := range p.Requests {
		request.Resource.Requested[p.Node] += sign * request.Amount
		request.Resource.NonZero[p.Node] += sign * request.NonZero
	}
}
