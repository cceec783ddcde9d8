package volumes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var (
	diskInUse  = engine.Unschedulable("node(s) had no available disk")
	claimInUse = engine.Unschedulable("node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by another pod")
)

// restrictions keeps apart the pods that cannot share a disk or a claim.
type restrictions struct {
	storage
	mounts map[source][]mount // of placed pods

	// For the pod in its cycle.
	barred     map[cluster.NodeID]bool
	claimTaken bool
	// surplus counts the holders of its ReadWriteOncePod claims beyond one each.
	// kube-scheduler takes such a claim for free once any one holder is evicted.
	surplus int
}

// source identifies a claim, or a disk that a pod names directly.
type source struct{ kind, scope, name string }

type mount struct {
	pod    *cluster.Pod
	volume *corev1.Volume
}

// NewRestrictions returns the plugin VolumeRestrictions.
func NewRestrictions(c *cluster.Cluster) engine.Plugin {
	p := &restrictions{storage: storageOf(c), mounts: map[source][]mount{}, barred: map[cluster.NodeID]bool{}}
	c.Observe(p)
	return p
}

func (*restrictions) Name() string { return "VolumeRestrictions" }

func sourceOf(pod *cluster.Pod, v *corev1.Volume) (source, bool) {
	switch {
	case v.PersistentVolumeClaim != nil:
		return source{"claim", pod.Namespace, v.PersistentVolumeClaim.ClaimName}, true
	case v.GCEPersistentDisk != nil:
		return source{kind: "gce", name: v.GCEPersistentDisk.PDName}, true
	case v.AWSElasticBlockStore != nil:
		return source{kind: "ebs", name: v.AWSElasticBlockStore.VolumeID}, true
	case v.ISCSI != nil:
		return source{kind: "iscsi", name: v.ISCSI.IQN}, true
	case v.RBD != nil:
		return source{"rbd", v.RBD.RBDPool, v.RBD.RBDImage}, true
	}
	return source{}, false
}

// clash reports whether two mounts of one disk cannot be on the same node.
func clash(a, b *corev1.Volume) bool {
	switch {
	case a.GCEPersistentDisk != nil:
		return !a.GCEPersistentDisk.ReadOnly || !b.GCEPersistentDisk.ReadOnly
	case a.ISCSI != nil:
		return !a.ISCSI.ReadOnly || !b.ISCSI.ReadOnly
	case a.RBD != nil:
		shared := slices.ContainsFunc(a.RBD.CephMonitors, func(m string) bool { return slices.Contains(b.RBD.CephMonitors, m) })
		return shared && (!a.RBD.ReadOnly || !b.RBD.ReadOnly)
	}
	return true
}

func (p *restrictions) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	if len(pod.Volumes) == 0 {
		return nil, engine.Skip()
	}
	use, status := p.survey(pod)
	p.claimTaken, p.surplus = use.claims > 0, use.holders-use.claims
	// A disk that is free now may clash with a nominee's.
	if status == nil && !use.disks && !p.claimTaken {
		return nil, engine.Skip()
	}
	return nil, status
}

func (p *restrictions) Refresh(pod *cluster.Pod) *engine.Status {
	use, status := p.survey(pod)
	p.claimTaken = use.holders > p.surplus
	return status
}

// usage says whether a pod names disks, how many of its ReadWriteOncePod claims are held, and by how many pods.
type usage struct {
	disks           bool
	claims, holders int
}

// survey also bars the nodes where the pod's disks clash.
func (p *restrictions) survey(pod *cluster.Pod) (use usage, status *engine.Status) {
	clear(p.barred)
	for i := range pod.Volumes {
		volume := &pod.Volumes[i]
		source, ok := sourceOf(pod, volume)
		switch {
		case !ok:
		case volume.PersistentVolumeClaim == nil:
			use.disks = true
			p.barClashes(volume, p.mounts[source])
		default:
			claim, ok := p.claims.Get(pod.Namespace, source.name)
			if !ok {
				return use, engine.Unresolvable(notFound("persistentvolumeclaim", source.name))
			}
			if slices.Contains(claim.Spec.AccessModes, corev1.ReadWriteOncePod) {
				holders := p.onExistingNodes(p.mounts[source])
				use.claims, use.holders = use.claims+min(holders, 1), use.holders+holders
			}
		}
	}
	return use, nil
}

func (p *restrictions) barClashes(volume *corev1.Volume, others []mount) {
	for _, other := range others {
		if clash(volume, other.volume) {
			p.barred[other.pod.Node] = true
		}
	}
}

func (p *restrictions) onExistingNodes(mounts []mount) (n int) {
	for _, m := range mounts {
		if p.cluster.Node(m.pod.Node) != nil {
			n++
		}
	}
	return n
}

func (p *restrictions) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for i, node := range batch.Nodes {
		if p.barred[node] {
			batch.Reject(i, diskInUse)
		} else if p.claimTaken {
			batch.Reject(i, claimInUse)
		}
	}
}

func (p *restrictions) PodPlaced(pod *cluster.Pod) {
	for i := range pod.Volumes {
		if source, ok := sourceOf(pod, &pod.Volumes[i]); ok {
			p.mounts[source] = append(p.mounts[source], mount{pod, &pod.Volumes[i]})
		}
	}
}

func (p *restrictions) PodRemoved(pod *cluster.Pod) {
	for i := range pod.Volumes {
		if source, ok := sourceOf(pod, &pod.Volumes[i]); ok {
			unlist(p.mounts, source, mount{pod, &pod.Volumes[i]})
		}
	}
}

func (*restrictions) NodeJoined(cluster.NodeID)  {}
func (*restrictions) NodeLeaving(cluster.NodeID) {}

func (*restrictions) WakesOn() engine.EventKind {
	return engine.NodeAdded | engine.NodeRemoved | engine.PodRemoved | engine.ObjectChanged
}

func (*restrictions) Helps(pod *cluster.Pod, event engine.Event) bool {
	switch event.Kind {
	case engine.PodRemoved:
		return shareASource(pod, event.OldPod)
	case engine.ObjectChanged:
		claim, ok := event.Object.(*corev1.PersistentVolumeClaim)
		return ok && usesClaim(pod, keyOf(claim))
	}
	return true
}

func shareASource(a, b *cluster.Pod) bool {
	for i := range a.Volumes {
		for j := range b.Volumes {
			first, ok := sourceOf(a, &a.Volumes[i])
			if second, _ := sourceOf(b, &b.Volumes[j]); ok && first == second {
				return true
			}
		}
	}
	return false
}

// unlist removes item from a key's list, and the key with its last item.
func unlist[K, V comparable](lists map[K][]V, key K, item V) {
	list := lists[key]
	switch at := slices.Index(list, item); {
	case at < 0:
	case len(list) == 1:
		delete(lists, key)
	default:
		lists[key] = slices.Delete(list, at, at+1)
	}
}
