package snapshot

import (
	"cmp"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	volumehelper "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
)

// resolveClaims finds the pods whose volumes a copy could not use, and drops the claims that were not read.
func (c *cluster) resolveClaims(in *intake) {
	var lacking, lost int
	for _, claim := range only[*corev1.PersistentVolumeClaim](c.objects) {
		if claim.Spec.VolumeName != "" && !in.has("PersistentVolume", "", claim.Spec.VolumeName) {
			lost++
		}
	}
	for _, p := range c.pods {
		volumes := len(p.Spec.Volumes)
		p.Spec.Volumes = slices.DeleteFunc(p.Spec.Volumes, func(volume corev1.Volume) bool {
			var claim *corev1.PersistentVolumeClaim
			if source := volume.PersistentVolumeClaim; source != nil {
				claim, _ = in.objects[key{"PersistentVolumeClaim", p.Namespace, source.ClaimName}].(*corev1.PersistentVolumeClaim)
			}
			if claim == nil || !isShared(claim) || !in.has("PersistentVolume", "", claim.Spec.VolumeName) {
				p.tie = cmp.Or(p.tie, ownDisk)
			}
			return claim == nil && volume.PersistentVolumeClaim != nil
		})
		if len(p.Spec.Volumes) < volumes {
			lacking++
		}
	}
	c.count(lacking, "pod", "The claims of %s were not read, so those volumes count against no node's limit: add kubectl get pvc,pv -A.")
	c.count(lost, "claim", "The volumes of %s were not read, so no new pod can use them: add kubectl get pv.")
}

func isShared(claim *corev1.PersistentVolumeClaim) bool {
	modes := claim.Spec.AccessModes
	return metav1.HasAnnotation(claim.ObjectMeta, volumehelper.AnnBindCompleted) && (slices.Contains(modes, corev1.ReadWriteMany) || slices.Contains(modes, corev1.ReadOnlyMany))
}

// resolveSystemNamespaces drops those that a profile cannot declare. Their labels go with
// them, so each namespaceSelector that would then choose otherwise is told by name.
func (c *cluster) resolveSystemNamespaces() {
	labelled := 0
	c.objects = slices.DeleteFunc(c.objects, func(object apikinds.Object) bool {
		namespace, is := object.(*corev1.Namespace)
		if !is || !slices.Contains(apidefaults.SystemNamespaces, namespace.Name) {
			return false
		}
		if len(namespace.Labels) > 0 {
			labelled++
			for _, p := range c.pods {
				for _, term := range podTerms(&p.Spec) {
					selectByName(term, namespace)
				}
			}
		}
		return true
	})
	c.count(labelled, "built-in namespace", "Dropped: the labels of %s, such as default or kube-system. Imported rules that read them name those namespaces instead.")
}

func selectByName(term *corev1.PodAffinityTerm, namespace *corev1.Namespace) {
	selector, err := metav1.LabelSelectorAsSelector(term.NamespaceSelector)
	if err != nil {
		return
	}
	bare := labels.Set{corev1.LabelMetadataName: namespace.Name}
	switch was, would := selector.Matches(labels.Merge(namespace.Labels, bare)), selector.Matches(bare); {
	case was && !would:
		term.Namespaces = append(term.Namespaces, namespace.Name)
	case would && !was:
		term.NamespaceSelector.MatchExpressions = append(term.NamespaceSelector.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{namespace.Name}})
	}
}

// dropIdleOwners drops a Deployment's old revisions and their like. The rest want no pods, since the profile places those.
func (c *cluster) dropIdleOwners() {
	owning := map[key]bool{}
	for _, p := range slices.Concat(c.pods, c.pending) {
		owning[key{p.owner().Kind, p.Namespace, p.owner().Name}] = true
	}
	c.objects = slices.DeleteFunc(c.objects, func(object apikinds.Object) bool {
		var replicas **int32
		switch o := object.(type) {
		case *corev1.ReplicationController:
			replicas = &o.Spec.Replicas
		case *appsv1.ReplicaSet:
			replicas = &o.Spec.Replicas
		case *appsv1.StatefulSet:
			replicas = &o.Spec.Replicas
		default:
			return false
		}
		idle := *replicas != nil && **replicas == 0 && !owning[keyOf(object)]
		*replicas = new(int32(0))
		return idle
	})
}

// objectsBesidePools leaves out the CSINodes, whose limits the pools have, unless one also says how to read an in-tree volume's zone.
func (c *cluster) objectsBesidePools() []apikinds.Object {
	inTree := slices.ContainsFunc(only[*corev1.PersistentVolume](c.objects), func(v *corev1.PersistentVolume) bool {
		return v.Spec.CSI == nil && v.Spec.HostPath == nil
	})
	objects := slices.DeleteFunc(slices.Clone(c.objects), func(object apikinds.Object) bool {
		node, is := object.(*storagev1.CSINode)
		return is && (!inTree || node.Annotations[corev1.MigratedPluginsAnnotationKey] == "")
	})
	if len(objects) == 0 {
		return nil
	}
	return objects
}

// boundAmounts brings into a profile's range what Kubernetes accepts but nobody means, such as 512m of memory.
func (c *cluster) boundAmounts() {
	least, most := resource.MustParse("1Mi"), resource.MustParse("1Pi")
	changed := 0
	bound := func(list corev1.ResourceList) {
		for name, amount := range list {
			inBytes := name == corev1.ResourceMemory || name == corev1.ResourceEphemeralStorage
			if size := amount.AsApproximateFloat64(); size > most.AsApproximateFloat64() {
				list[name], changed = most, changed+1
			} else if inBytes && size > 0 && size < least.AsApproximateFloat64() {
				list[name], changed = least, changed+1
			}
		}
	}
	for _, node := range c.nodes {
		bound(node.Status.Allocatable)
	}
	for _, p := range c.pods {
		for _, list := range amountsOf(&p.Spec) {
			bound(*list)
		}
	}
	c.count(changed, "amount", "Rounded up to 1Mi of memory or storage, or down to 1Pi: %s.")
}

func containersOf(spec *corev1.PodSpec) (containers []*corev1.Container) {
	for _, list := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
		for i := range list {
			containers = append(containers, &list[i])
		}
	}
	return containers
}

func amountsOf(spec *corev1.PodSpec) []*corev1.ResourceList {
	lists := []*corev1.ResourceList{&spec.Overhead}
	if spec.Resources != nil {
		lists = append(lists, &spec.Resources.Requests, &spec.Resources.Limits)
	}
	for _, container := range containersOf(spec) {
		lists = append(lists, &container.Resources.Requests, &container.Resources.Limits)
	}
	return lists
}
