package volumes

import (
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine/cluster"
)

// slots counts the room that each node has for more disks. Which disk a claim
// means changes with the claim, its volume and its class, so a node's count
// notes what it has read, and is kept until that or the node's pods change.
type slots struct {
	storage
	csiNodes    *cluster.Table[*storagev1.CSINode]
	attachments map[string][]*storagev1.VolumeAttachment // by node name

	counts  []*nodeSlots // by NodeID; nil if not counted
	readers map[input]map[cluster.NodeID]bool
}

type nodeSlots struct {
	free    map[string]int // by driver, for those with a limit; negative if over it
	mounted map[disk]bool  // by the node's pods
	inputs  []input
}

// input names an object, present or not, that a count rests on.
type input struct {
	kind            inputKind
	namespace, name string
}

type inputKind uint8

const (
	claimInput inputKind = iota
	volumeInput
	classInput
	nodeInput // a node's CSINode and VolumeAttachments
)

func newSlots(c *cluster.Cluster) *slots {
	s := &slots{
		storage:     storageOf(c),
		csiNodes:    cluster.TableOf[*storagev1.CSINode](c),
		attachments: map[string][]*storagev1.VolumeAttachment{},
		readers:     map[input]map[cluster.NodeID]bool{},
	}
	s.claims.OnChange(outdating[*corev1.PersistentVolumeClaim](s, claimInput))
	s.volumes.OnChange(outdating[*corev1.PersistentVolume](s, volumeInput))
	s.classes.OnChange(outdating[*storagev1.StorageClass](s, classInput))
	s.csiNodes.OnChange(outdating[*storagev1.CSINode](s, nodeInput))
	cluster.TableOf[*storagev1.VolumeAttachment](c).OnChange(s.attachmentChanged)
	c.Observe(s)
	return s
}

type named interface {
	comparable
	GetNamespace() string
	GetName() string
}

func outdating[T named](s *slots, kind inputKind) func(old, object T) {
	return func(old, object T) {
		var absent T
		if object == absent {
			object = old
		}
		s.outdate(input{kind, object.GetNamespace(), object.GetName()})
	}
}

func (s *slots) attachmentChanged(old, attachment *storagev1.VolumeAttachment) {
	if old != nil {
		unlist(s.attachments, old.Spec.NodeName, old)
		s.outdate(input{kind: nodeInput, name: old.Spec.NodeName})
	}
	if attachment != nil {
		node := attachment.Spec.NodeName
		s.attachments[node] = append(s.attachments[node], attachment)
		s.outdate(input{kind: nodeInput, name: node})
	}
}

func (s *slots) PodPlaced(pod *cluster.Pod) { s.PodRemoved(pod) }

func (s *slots) PodRemoved(pod *cluster.Pod) {
	if len(pod.Volumes) > 0 {
		s.forget(pod.Node)
	}
}

func (s *slots) NodeJoined(node cluster.NodeID) {
	for len(s.counts) <= int(node) {
		s.counts = append(s.counts, nil)
	}
}

func (s *slots) NodeLeaving(node cluster.NodeID) { s.forget(node) }

func (s *slots) outdate(changed input) {
	for node := range s.readers[changed] {
		s.forget(node)
	}
}

func (s *slots) forget(node cluster.NodeID) {
	if int(node) >= len(s.counts) || s.counts[node] == nil {
		return
	}
	for _, in := range s.counts[node].inputs {
		if delete(s.readers[in], node); len(s.readers[in]) == 0 {
			delete(s.readers, in)
		}
	}
	s.counts[node] = nil
}

// on returns the count of an existing node.
func (s *slots) on(node cluster.NodeID) *nodeSlots {
	if s.counts[node] == nil {
		s.counts[node] = s.count(node)
		for _, in := range s.counts[node].inputs {
			if s.readers[in] == nil {
				s.readers[in] = map[cluster.NodeID]bool{}
			}
			s.readers[in][node] = true
		}
	}
	return s.counts[node]
}

func (s *slots) count(node cluster.NodeID) *nodeSlots {
	name := s.cluster.Name(node)
	n := &nodeSlots{free: s.limitsOf(name), mounted: map[disk]bool{}, inputs: []input{{kind: nodeInput, name: name}}}
	if len(n.free) == 0 {
		return n
	}
	counted := map[disk]bool{}
	take := func(d disk) {
		if _, limited := n.free[d.driver]; limited && !counted[d] {
			n.free[d.driver]--
			counted[d] = true
		}
	}
	for _, pod := range s.cluster.Pods(node) {
		for i := range pod.Volumes {
			d := s.mountedDisk(n, pod, &pod.Volumes[i])
			n.mounted[d] = true
			take(d)
		}
	}
	for _, attachment := range s.attachments[name] {
		volumeName := ptr.Deref(attachment.Spec.Source.PersistentVolumeName, "")
		n.inputs = append(n.inputs, input{kind: volumeInput, name: volumeName})
		if volume, ok := s.volumes.Get("", volumeName); ok && volume.Spec.CSI != nil {
			take(disk{attachment.Spec.Attacher, volume.Spec.CSI.VolumeHandle})
		}
	}
	return n
}

func (s *slots) limitsOf(node string) map[string]int {
	limits := map[string]int{}
	if csiNode, ok := s.csiNodes.Get("", node); ok {
		for _, driver := range csiNode.Spec.Drivers {
			if driver.Allocatable != nil && driver.Allocatable.Count != nil {
				limits[driver.Name] = int(*driver.Allocatable.Count)
			}
		}
	}
	return limits
}

func (s *slots) mountedDisk(n *nodeSlots, pod *cluster.Pod, volume *corev1.Volume) disk {
	name := claimName(pod.Name, volume)
	if name == "" {
		return inlineDisk(&volume.VolumeSource)
	}
	n.inputs = append(n.inputs, input{claimInput, pod.Namespace, name})
	claim, ok := s.claims.Get(pod.Namespace, name)
	if !ok {
		return disk{}
	}
	n.inputs = append(n.inputs, input{kind: volumeInput, name: claim.Spec.VolumeName}, input{kind: classInput, name: classOfClaim(claim)})
	return s.claimedDisk(claim)
}
