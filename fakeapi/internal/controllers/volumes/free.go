package volumes

import (
	"cmp"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	storagehelpers "k8s.io/component-helpers/storage/volume"

	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
)

// freeVolumes is those without a claimRef, by class, in the order of bySize.
type freeVolumes map[string][]*corev1.PersistentVolume

func bySize(a, b *corev1.PersistentVolume) int {
	return cmp.Or(a.Spec.Capacity.Storage().Cmp(*b.Spec.Capacity.Storage()), cmp.Compare(a.Name, b.Name))
}

func (f freeVolumes) add(volume *corev1.PersistentVolume) {
	class := storagehelpers.GetPersistentVolumeClass(volume)
	i, _ := slices.BinarySearchFunc(f[class], volume, bySize)
	f[class] = slices.Insert(f[class], i, volume)
}

func (f freeVolumes) remove(volume *corev1.PersistentVolume) {
	class := storagehelpers.GetPersistentVolumeClass(volume)
	if i, found := slices.BinarySearchFunc(f[class], volume, bySize); found {
		f[class] = slices.Delete(f[class], i, i+1)
	}
}

// smallestFor returns nil if no volume will do.
func (f freeVolumes) smallestFor(claim *corev1.PersistentVolumeClaim) *corev1.PersistentVolume {
	selector := labels.Everything()
	if claim.Spec.Selector != nil {
		selector = stored.Selector(claim.Spec.Selector)
	}
	free := f[storagehelpers.GetPersistentVolumeClaimClass(claim)]
	for _, volume := range free[sort.Search(len(free), func(i int) bool { return isLargeEnough(free[i], claim) }):] {
		if selector.Matches(labels.Set(volume.Labels)) && suits(volume, claim) {
			return volume
		}
	}
	return nil
}

// suits is what a claim asks of a volume that was not set aside for it.
func suits(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return holds(volume, claim) && storagehelpers.GetPersistentVolumeClass(volume) == storagehelpers.GetPersistentVolumeClaimClass(claim)
}

// holds is what it asks even of one that was.
func holds(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return isLargeEnough(volume, claim) && storagehelpers.CheckAccessModes(claim, volume) && !storagehelpers.CheckVolumeModeMismatches(&claim.Spec, &volume.Spec)
}

func isLargeEnough(volume *corev1.PersistentVolume, claim *corev1.PersistentVolumeClaim) bool {
	return volume.Spec.Capacity.Storage().Cmp(*claim.Spec.Resources.Requests.Storage()) >= 0
}
