package volumes

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

var wrongZone = engine.Unresolvable("node(s) had no available volume zone")

// zoneKeys pairs each label of a volume with the one that stands in for it on a node.
var zoneKeys = [...]struct{ key, successor string }{
	{corev1.LabelFailureDomainBetaZone, corev1.LabelTopologyZone},
	{corev1.LabelFailureDomainBetaRegion, corev1.LabelTopologyRegion},
	{corev1.LabelTopologyZone, corev1.LabelTopologyZone},
	{corev1.LabelTopologyRegion, corev1.LabelTopologyRegion},
}

// zone holds a pod to the zones and regions that its volumes are labelled with.
type zone struct {
	storage
	rules []zoneRule // of the pod in its cycle
}

type zoneRule struct {
	key, successor string
	values         []string
}

// NewZone returns the plugin VolumeZone.
func NewZone(c *cluster.Cluster) engine.Plugin { return &zone{storage: storageOf(c)} }

func (*zone) Name() string { return "VolumeZone" }

func (p *zone) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	p.rules = p.rules[:0]
	for i := range pod.Volumes {
		// kube-scheduler leaves out the claims of ephemeral volumes here.
		if source := pod.Volumes[i].PersistentVolumeClaim; source != nil {
			if problem := p.addClaim(pod.Namespace, source.ClaimName); problem != "" {
				return nil, engine.Unresolvable(problem)
			}
		}
	}
	if len(p.rules) == 0 {
		return nil, engine.Skip()
	}
	return nil, nil
}

func (p *zone) addClaim(namespace, name string) (problem string) {
	claim, ok := p.claims.Get(namespace, name)
	if !ok {
		return notFound("persistentvolumeclaim", name)
	}
	if claim.Spec.VolumeName == "" {
		return p.checkUnbound(claim)
	}
	volume, ok := p.volumes.Get("", claim.Spec.VolumeName)
	if !ok {
		return notFound("persistentvolume", claim.Spec.VolumeName)
	}
	for _, k := range zoneKeys {
		if values := splitZones(volume.Labels[k.key]); values != nil {
			p.rules = append(p.rules, zoneRule{k.key, k.successor, values})
		}
	}
	return ""
}

func (p *zone) checkUnbound(claim *corev1.PersistentVolumeClaim) (problem string) {
	name := classOfClaim(claim)
	switch class, ok := p.classes.Get("", name); {
	case name == "":
		return "PersistentVolumeClaim had no pv name and storageClass name"
	case !ok:
		return notFound("storageclass.storage.k8s.io", name)
	case !waitsForConsumer(class):
		return "PersistentVolume had no name"
	}
	return ""
}

// splitZones reads "a__b". A label with an empty part counts as absent.
func splitZones(label string) (zones []string) {
	for part := range strings.SplitSeq(label, "__") {
		if part == "" {
			return nil
		}
		zones = append(zones, part)
	}
	return zones
}

func (p *zone) Filter(_ *cluster.Pod, batch *engine.Batch) {
	for i, node := range batch.Nodes {
		labels := p.cluster.Node(node).Labels
		if slices.ContainsFunc(p.rules, func(r zoneRule) bool { return !r.admits(labels) }) && isZoned(labels) {
			batch.Reject(i, wrongZone)
		}
	}
}

func (r zoneRule) admits(labels map[string]string) bool {
	value, ok := labels[r.key]
	if !ok {
		value = labels[r.successor]
	}
	return slices.Contains(r.values, value)
}

func isZoned(labels map[string]string) bool {
	for _, k := range zoneKeys {
		if _, ok := labels[k.key]; ok {
			return true
		}
	}
	return false
}

func (*zone) WakesOn() engine.EventKind {
	return engine.NodeAdded | engine.NodeUpdated | engine.ObjectChanged
}

func (p *zone) Helps(pod *cluster.Pod, event engine.Event) bool {
	if event.Kind != engine.ObjectChanged {
		return bringsNewLabels(event)
	}
	switch object := event.Object.(type) {
	case *corev1.PersistentVolumeClaim:
		return usesClaim(pod, keyOf(object))
	case *corev1.PersistentVolume:
		return p.usesVolume(pod, object.Name)
	case *storagev1.StorageClass:
		return waitsForConsumer(object)
	}
	return false
}
