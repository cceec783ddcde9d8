package columns

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	storagehelpers "k8s.io/component-helpers/storage/volume"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

const unset = "<unset>"

var (
	volumeColumns = []column{
		nameColumn, text("Capacity"), text("Access Modes"), text("Reclaim Policy"), text("Status"), text("Claim"),
		text("StorageClass"), text("VolumeAttributesClass"), text("Reason"), ageColumn, wide("VolumeMode"),
	}
	claimColumns = []column{
		nameColumn, text("Status"), text("Volume"), text("Capacity"), text("Access Modes"),
		text("StorageClass"), text("VolumeAttributesClass"), ageColumn, wide("VolumeMode"),
	}
	storageClassColumns = []column{nameColumn, text("Provisioner"), text("ReclaimPolicy"), text("VolumeBindingMode"), text("AllowVolumeExpansion"), ageColumn}
)

func volumeRow(volume *corev1.PersistentVolume, age string) metav1.TableRow {
	spec, claim := &volume.Spec, ""
	if spec.ClaimRef != nil {
		claim = spec.ClaimRef.Namespace + "/" + spec.ClaimRef.Name
	}
	return row(volume.Name, spec.Capacity.Storage().String(), accessModes(spec.AccessModes), spec.PersistentVolumeReclaimPolicy,
		unlessTerminating(volume, string(volume.Status.Phase)), claim, storagehelpers.GetPersistentVolumeClass(volume),
		ptr.Deref(spec.VolumeAttributesClassName, unset), volume.Status.Reason, age, ptr.Deref(spec.VolumeMode, unset))
}

func claimRow(claim *corev1.PersistentVolumeClaim, age string) metav1.TableRow {
	spec, capacity, modes := &claim.Spec, "", ""
	if spec.VolumeName != "" {
		capacity, modes = claim.Status.Capacity.Storage().String(), accessModes(claim.Status.AccessModes)
	}
	return row(claim.Name, unlessTerminating(claim, string(claim.Status.Phase)), spec.VolumeName, capacity, modes,
		storagehelpers.GetPersistentVolumeClaimClass(claim), ptr.Deref(spec.VolumeAttributesClassName, unset), age, ptr.Deref(spec.VolumeMode, unset))
}

func accessModes(modes []corev1.PersistentVolumeAccessMode) string {
	var names []string
	for _, known := range []struct {
		mode corev1.PersistentVolumeAccessMode
		name string
	}{{corev1.ReadWriteOnce, "RWO"}, {corev1.ReadOnlyMany, "ROX"}, {corev1.ReadWriteMany, "RWX"}, {corev1.ReadWriteOncePod, "RWOP"}} {
		if slices.Contains(modes, known.mode) {
			names = append(names, known.name)
		}
	}
	return strings.Join(names, ",")
}

func storageClassRow(class *storagev1.StorageClass, age string) metav1.TableRow {
	name := class.Name
	if registry.IsDefaultStorage(class) {
		name += " (default)"
	}
	return row(name, class.Provisioner, ptr.Deref(class.ReclaimPolicy, ""), ptr.Deref(class.VolumeBindingMode, ""), ptr.Deref(class.AllowVolumeExpansion, false), age)
}
