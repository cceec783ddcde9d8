package schedperf

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// volumes are the templates from which each pod of a batch gets a claim that is bound to a volume.
type volumes struct {
	volume            *corev1.PersistentVolume
	claim             *corev1.PersistentVolumeClaim
	volumeAt, claimAt yamldoc.Value
}

func (c *converter) readVolumes(at yamldoc.Value, op createPodsOp, pods int) (*volumes, error) {
	switch {
	case op.VolumeTemplatePath == "" && op.ClaimTemplatePath == "":
		return nil, nil
	case op.VolumeTemplatePath == "" || op.ClaimTemplatePath == "":
		return nil, refuse(at, "persistentVolumeTemplatePath and persistentVolumeClaimTemplatePath go together: give both")
	}
	v, err := &volumes{}, c.spendRenderings(at, 2*pods)
	if err != nil {
		return nil, err
	}
	if v.volume, v.volumeAt, err = readOne[corev1.PersistentVolume](c, at.Key("persistentVolumeTemplatePath"), "PersistentVolume"); err != nil {
		return nil, err
	}
	if v.claim, v.claimAt, err = readOne[corev1.PersistentVolumeClaim](c, at.Key("persistentVolumeClaimTemplatePath"), "PersistentVolumeClaim"); err != nil {
		return nil, err
	}
	return v, nil
}

func claimName(pod int) string { return fmt.Sprintf("pvc-%d", pod) }

// withClaim replaces the pod's volumes, as upstream does.
func withClaim(pod *corev1.Pod, index int) *corev1.Pod {
	claiming := *pod
	claiming.Spec.Volumes = []corev1.Volume{{Name: "vol", VolumeSource: corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claimName(index)},
	}}}
	return &claiming
}

func (c *converter) addVolumes(b *batch) {
	for i := range b.pods {
		volume, claim := b.volumes.volume.DeepCopy(), b.volumes.claim.DeepCopy()
		volume.Name, volume.GenerateName = fmt.Sprintf("pv-%s-%d", b.namespace, i), ""
		claim.Namespace, claim.Name, claim.GenerateName = b.namespace, claimName(i), ""
		if disk := volume.Spec.CSI; disk != nil {
			disk.VolumeHandle = volume.Name
		} else if disk := volume.Spec.AWSElasticBlockStore; disk != nil {
			disk.VolumeID = volume.Name
		}
		volume.Spec.ClaimRef = &corev1.ObjectReference{Namespace: claim.Namespace, Name: claim.Name}
		claim.Spec.VolumeName = volume.Name
		if i > 0 {
			c.copies = append(c.copies, withKind(volume), withKind(claim))
			continue
		}
		c.declare(b.volumes.volumeAt, withKind(volume))
		c.declare(b.volumes.claimAt, withKind(claim))
	}
	c.note("Each pod's volume and claim are listed under objects, so --pods cannot go past their number.")
}
