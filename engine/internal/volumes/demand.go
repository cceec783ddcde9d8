package volumes

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// demand is a claim that waits for its first consumer.
type demand struct {
	claim    *corev1.PersistentVolumeClaim
	class    *storagev1.StorageClass
	size     int64
	selector labels.Selector
	// setAside is a suitable volume that already names the claim. It rules out all others.
	setAside *offer
	// selectedNode is where provisioning has begun, if pinned.
	selectedNode string
	pinned       bool
	// metered says that the provisioner publishes its capacity.
	metered bool
}

func (p *binding) demandOf(claim *corev1.PersistentVolumeClaim, class *storagev1.StorageClass) (*demand, error) {
	d := &demand{claim: claim, class: class, size: claim.Spec.Resources.Requests.Storage().Value(), selector: labels.Everything()}
	d.selectedNode, d.pinned = claim.Annotations[selectedNodeAnnotation]
	if claim.Spec.Selector != nil {
		var err error
		if d.selector, err = metav1.LabelSelectorAsSelector(claim.Spec.Selector); err != nil {
			return nil, err
		}
	}
	for _, volume := range p.supply.setAside[keyOf(claim)] {
		o := offerOf(volume)
		if isFor(volume, claim) && classOfVolume(volume) == class.Name && d.fitsIn(o) && (d.setAside == nil || smallerFirst(o, d.setAside) < 0) {
			d.setAside = o
		}
	}
	if driver, ok := p.drivers.Get("", class.Provisioner); ok {
		_, sized := claim.Spec.Resources.Requests[corev1.ResourceStorage]
		d.metered = sized && ptr.Deref(driver.Spec.StorageCapacity, false)
	}
	return d, nil
}

// fitsIn is what even a volume set aside for the claim must satisfy.
func (d *demand) fitsIn(o *offer) bool {
	const plain = corev1.PersistentVolumeFilesystem
	return o.size >= d.size && o.DeletionTimestamp == nil &&
		ptr.Deref(o.Spec.VolumeMode, plain) == ptr.Deref(d.claim.Spec.VolumeMode, plain) &&
		ptr.Deref(o.Spec.VolumeAttributesClassName, "") == ptr.Deref(d.claim.Spec.VolumeAttributesClassName, "")
}

func (d *demand) accepts(o *offer) bool {
	lacks := func(mode corev1.PersistentVolumeAccessMode) bool { return !slices.Contains(o.Spec.AccessModes, mode) }
	return d.fitsIn(o) && !slices.ContainsFunc(d.claim.Spec.AccessModes, lacks) && d.selector.Matches(labels.Set(o.Labels))
}

// match returns the existing volume that the claim would get on the node, or nil.
func (d *demand) match(s *supply, node *corev1.Node, taken []*offer) *offer {
	switch {
	case d.pinned:
		return nil
	case d.setAside == nil:
		return s.smallest(d.class.Name, node, func(o *offer) bool { return d.accepts(o) && !slices.Contains(taken, o) })
	case d.setAside.reaches(node):
		return d.setAside
	}
	return nil
}

func canProvision(class *storagev1.StorageClass, node *corev1.Node) bool {
	if class.Provisioner == "" || class.Provisioner == noProvisioner {
		return false
	}
	unmet := func(r corev1.TopologySelectorLabelRequirement) bool {
		value, ok := node.Labels[r.Key]
		return !ok || !slices.Contains(r.Values, value)
	}
	return len(class.AllowedTopologies) == 0 || slices.ContainsFunc(class.AllowedTopologies, func(term corev1.TopologySelectorTerm) bool {
		return len(term.MatchLabelExpressions) > 0 && !slices.ContainsFunc(term.MatchLabelExpressions, unmet)
	})
}
