package volumes

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var tooManyVolumes = engine.Unschedulable("node(s) exceed max volume count")

// limits keeps each node within the number of disks that its CSI drivers can attach.
type limits struct {
	slots *slots

	// For the pod in its cycle.
	disks   []disk // distinct
	refusal *engine.Status
}

// NewLimits returns the plugin NodeVolumeLimits.
func NewLimits(c *cluster.Cluster) engine.Plugin { return &limits{slots: newSlots(c)} }

func (*limits) Name() string { return "NodeVolumeLimits" }

// PreFilter leaves a bad claim for Filter to refuse, so that VolumeBinding gets to report it first.
func (p *limits) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	p.disks, p.refusal = p.disks[:0], nil
	for i := range pod.Volumes {
		var d disk
		if d, p.refusal = p.diskOf(pod, &pod.Volumes[i]); p.refusal != nil {
			return nil, nil
		}
		if d.driver != "" && !slices.Contains(p.disks, d) {
			p.disks = append(p.disks, d)
		}
	}
	if len(p.disks) == 0 || p.slots.csiNodes.Len() == 0 {
		return nil, engine.Skip()
	}
	return nil, nil
}

func (p *limits) diskOf(pod *cluster.Pod, volume *corev1.Volume) (disk, *engine.Status) {
	name := claimName(pod.Name, volume)
	if name == "" {
		return inlineDisk(&volume.VolumeSource), nil
	}
	claim, ok := p.slots.claims.Get(pod.Namespace, name)
	if !ok {
		return disk{}, engine.Unresolvable(fmt.Sprintf("looking up PVC %s/%s: %s", pod.Namespace, name, notFound("persistentvolumeclaim", name)))
	}
	if volume.Ephemeral != nil {
		if err := checkOwner(claim, pod.Name, pod.UID); err != nil {
			return disk{}, engine.Error(err)
		}
	}
	return p.slots.claimedDisk(claim), nil
}

func (p *limits) Filter(_ *cluster.Pod, batch *engine.Batch) {
	if p.refusal != nil {
		rejectAll(batch, p.refusal)
		return
	}
	for i, node := range batch.Nodes {
		if !p.slots.on(node).canAttach(p.disks) {
			batch.Reject(i, tooManyVolumes)
		}
	}
}

// canAttach follows kube-scheduler in counting a disk as new unless a pod on
// the node has it, even if a VolumeAttachment is already counted for it.
func (n *nodeSlots) canAttach(disks []disk) bool {
	for _, d := range disks {
		free, limited := n.free[d.driver]
		if !limited || free >= len(disks) || n.mounted[d] {
			continue
		}
		for _, other := range disks {
			if other.driver == d.driver && !n.mounted[other] {
				free--
			}
		}
		if free < 0 {
			return false
		}
	}
	return true
}

func (*limits) WakesOn() engine.EventKind {
	return engine.NodeAdded | engine.PodRemoved | engine.ObjectChanged
}

func (*limits) Helps(pod *cluster.Pod, event engine.Event) bool {
	switch event.Kind {
	case engine.NodeAdded:
		return true
	case engine.PodRemoved:
		return len(event.OldPod.Volumes) > 0
	}
	switch object := event.Object.(type) {
	case *storagev1.CSINode:
		return true
	case *corev1.PersistentVolumeClaim:
		return usesClaim(pod, keyOf(object))
	case nil:
		_, detached := event.OldObject.(*storagev1.VolumeAttachment)
		_, unlimited := event.OldObject.(*storagev1.CSINode)
		return detached || unlimited
	}
	return false
}
