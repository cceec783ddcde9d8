package profile

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// refuseMisleading refuses valid pods whose run would not measure what they ask for.
func (l *loader) refuseMisleading(at yamldoc.Value, pod *corev1.Pod) {
	refuse := func(set bool, path, why string) {
		if set {
			at.At(path).Problemf("%s: remove it", why)
		}
	}
	spec := &pod.Spec
	refuse(spec.NodeName != "", "nodeName", "a pod with a node bypasses the scheduler (cluster.placed is for pods that already run)")
	refuse(spec.RuntimeClassName != nil, "runtimeClassName", "the cluster has no runtime classes to give this one's overhead and node selector")
	refuse(len(spec.ResourceClaims) > 0, "resourceClaims", "dynamic resource allocation is not supported")
	refuse(spec.SchedulingGroup != nil, "schedulingGroup", "scheduling pods as a group is not supported")
	for i, volume := range spec.Volumes {
		l.checkVolume(at.Key("volumes").Index(i), pod.Namespace, volume)
	}
	for key, containers := range map[string][]corev1.Container{"initContainers": spec.InitContainers, "containers": spec.Containers} {
		for i := range containers {
			checkRequirements(at.Key(key).Index(i).Key("resources"), &containers[i].Resources)
		}
	}
	checkRequirements(at.Key("resources"), spec.Resources)
	checkAmounts(at.Key("overhead"), spec.Overhead)
}

func (l *loader) checkVolume(at yamldoc.Value, namespace string, volume corev1.Volume) {
	if volume.Ephemeral != nil {
		at.Key("ephemeral").Problemf("the run would measure how soon fakeapi makes a claim for each pod: declare one under objects, and name it as a persistentVolumeClaim")
	}
	if claim := volume.PersistentVolumeClaim; claim != nil && claim.ClaimName != "" {
		if !l.declared.keys[objectKey{"PersistentVolumeClaim", namespace, claim.ClaimName}] {
			at.At("persistentVolumeClaim.claimName").Problemf("the namespace %s has no claim %q: declare it under objects", namespace, claim.ClaimName)
		}
	}
}

func checkRequirements(at yamldoc.Value, resources *corev1.ResourceRequirements) {
	if resources != nil {
		checkAmounts(at.Key("requests"), resources.Requests)
		checkAmounts(at.Key("limits"), resources.Limits)
	}
}
