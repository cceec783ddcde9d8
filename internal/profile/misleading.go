package profile

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// refuseMisleading refuses valid pods whose run would not measure what they ask for.
func refuseMisleading(at yamldoc.Value, spec *corev1.PodSpec) {
	refuse := func(set bool, path, why string) {
		if set {
			at.At(path).Problemf("%s: remove it", why)
		}
	}
	const (
		ignored   = "this version's scheduler would ignore this rule, so the figures would leave out its cost"
		noClasses = "this version has no priority classes or preemption"
	)
	refuse(spec.NodeName != "", "nodeName", "a pod with a node bypasses the scheduler (cluster.placed is for pods that already run)")
	refuse(spec.SchedulerName != "" && spec.SchedulerName != corev1.DefaultSchedulerName,
		"schedulerName", "the scheduler under test would never see these pods")
	refuse(len(spec.SchedulingGates) > 0, "schedulingGates", "nothing lifts a gate, so these pods would never be scheduled")
	refuse(spec.PriorityClassName != "", "priorityClassName", noClasses)
	refuse(spec.Priority != nil && *spec.Priority != 0, "priority", noClasses)
	refuse(spec.PreemptionPolicy != nil && *spec.PreemptionPolicy == corev1.PreemptNever, "preemptionPolicy", noClasses)
	refuse(spec.RuntimeClassName != nil, "runtimeClassName", "the cluster has no runtime classes to give this one's overhead and node selector")
	refuse(len(spec.ResourceClaims) > 0, "resourceClaims", "dynamic resource allocation is not supported")
	refuse(spec.SchedulingGroup != nil, "schedulingGroup", "scheduling pods as a group is not supported")
	refuse(len(spec.TopologySpreadConstraints) > 0, "topologySpreadConstraints", ignored)
	if affinity := spec.Affinity; affinity != nil {
		refuse(hasTerms(affinity.PodAffinity), "affinity.podAffinity", ignored)
		refuse(hasTerms((*corev1.PodAffinity)(affinity.PodAntiAffinity)), "affinity.podAntiAffinity", ignored)
	}
	for i, volume := range spec.Volumes {
		if constrainsScheduling(volume.VolumeSource) {
			at.Key("volumes").Index(i).Problemf("this version's scheduler would ignore claims and attached disks: make it an emptyDir")
		}
	}
	for key, containers := range map[string][]corev1.Container{"initContainers": spec.InitContainers, "containers": spec.Containers} {
		for i := range containers {
			refuseHostPorts(at.Key(key).Index(i).Key("ports"), containers[i].Ports, spec.HostNetwork)
			checkRequirements(at.Key(key).Index(i).Key("resources"), &containers[i].Resources)
		}
	}
	checkRequirements(at.Key("resources"), spec.Resources)
	checkAmounts(at.Key("overhead"), spec.Overhead)
}

func hasTerms(rules *corev1.PodAffinity) bool {
	return rules != nil && len(rules.RequiredDuringSchedulingIgnoredDuringExecution)+len(rules.PreferredDuringSchedulingIgnoredDuringExecution) > 0
}

func constrainsScheduling(v corev1.VolumeSource) bool {
	return v.PersistentVolumeClaim != nil || v.Ephemeral != nil || v.AWSElasticBlockStore != nil || v.GCEPersistentDisk != nil ||
		v.AzureDisk != nil || v.Cinder != nil || v.ISCSI != nil || v.RBD != nil
}

func refuseHostPorts(list yamldoc.Value, ports []corev1.ContainerPort, hostNetwork bool) {
	for i, port := range ports {
		if port.HostPort != 0 || hostNetwork {
			list.Index(i).Problemf("this version's scheduler would ignore a port on the host (hostPort, or any port with hostNetwork): remove it")
		}
	}
}

func checkRequirements(at yamldoc.Value, resources *corev1.ResourceRequirements) {
	if resources != nil {
		checkAmounts(at.Key("requests"), resources.Requests)
		checkAmounts(at.Key("limits"), resources.Limits)
	}
}
