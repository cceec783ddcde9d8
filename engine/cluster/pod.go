package cluster

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// Pod is the compact record of a pod: its identity, and a Shape shared with its replicas.
type Pod struct {
	*Shape
	Name string
	UID  types.UID
	// Object is the whole pod. It is nil for bound pods, of which there may be a million.
	Object *corev1.Pod
	// Volumes holds only those that bear on scheduling: claims, ephemeral volumes and in-tree disks.
	Volumes []corev1.Volume
	// StartTime is zero until a kubelet has taken the pod.
	StartTime   time.Time
	Node        NodeID
	Terminating bool
	// Preempted says that the pod is on its way out because a scheduler evicted it.
	Preempted bool

	position int32 // in its node's pods
}

// NewPod returns an unplaced record of object, which must not be modified afterwards.
func (c *Cluster) NewPod(object *corev1.Pod) *Pod {
	pod := &Pod{
		Shape:       c.shapeOf(object),
		Name:        object.Name,
		UID:         object.UID,
		Object:      object,
		Node:        NoNode,
		Terminating: object.DeletionTimestamp != nil,
		Volumes:     volumesOf(object),
	}
	if started := object.Status.StartTime; started != nil {
		pod.StartTime = started.Time
	}
	pod.Preempted = pod.Terminating && slices.ContainsFunc(object.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.DisruptionTarget && c.Status == corev1.ConditionTrue && c.Reason == corev1.PodReasonPreemptionByScheduler
	})
	return pod
}

func volumesOf(pod *corev1.Pod) (volumes []corev1.Volume) {
	for i := range pod.Spec.Volumes {
		v := &pod.Spec.Volumes[i]
		if v.PersistentVolumeClaim != nil || v.Ephemeral != nil ||
			v.GCEPersistentDisk != nil || v.AWSElasticBlockStore != nil || v.ISCSI != nil || v.RBD != nil ||
			v.AzureDisk != nil || v.AzureFile != nil || v.Cinder != nil || v.VsphereVolume != nil || v.PortworxVolume != nil {
			volumes = append(volumes, *v)
		}
	}
	return volumes
}

// Place puts an unplaced pod on a node, whether or not it fits and the node is known yet.
func (c *Cluster) Place(pod *Pod, node string) { c.PlaceAt(pod, c.slotFor(node)) }

// PlaceAt is Place for a node whose ID is at hand.
func (c *Cluster) PlaceAt(pod *Pod, node NodeID) {
	if pod.Node != NoNode {
		panic(fmt.Sprintf("cluster: placing %s/%s on %s, but it is on %s", pod.Namespace, pod.Name, c.Name(node), c.Name(pod.Node)))
	}
	pod.Node = node
	s := &c.slots[pod.Node]
	pod.position, s.pods = int32(len(s.pods)), append(s.pods, pod)
	pod.charge(+1)
	c.priorities.add(pod.Priority, +1)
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
	c.priorities.add(pod.Priority, -1)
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
