package audit

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

const portConflict kind = "host port conflict"

const everyAddress = "0.0.0.0"

type hostPort struct {
	address  string
	protocol corev1.Protocol
	number   int32
}

// hostPortsOf leaves out ordinary init containers, which do not keep their ports.
func hostPortsOf(spec *corev1.PodSpec) (ports []hostPort) {
	collect := func(container *corev1.Container) {
		for _, port := range container.Ports {
			if port.HostPort > 0 {
				ports = append(ports, hostPort{cmp.Or(port.HostIP, everyAddress), cmp.Or(port.Protocol, corev1.ProtocolTCP), port.HostPort})
			}
		}
	}
	for i := range spec.Containers {
		collect(&spec.Containers[i])
	}
	for i := range spec.InitContainers {
		if policy := spec.InitContainers[i].RestartPolicy; policy != nil && *policy == corev1.ContainerRestartPolicyAlways {
			collect(&spec.InitContainers[i])
		}
	}
	return ports
}

func (p hostPort) clashes(other hostPort) bool {
	return p.number == other.number && p.protocol == other.protocol &&
		(p.address == other.address || p.address == everyAddress || other.address == everyAddress)
}

func portObjection(b binding) string {
	for _, port := range b.pod.demand.ports {
		for other := range b.neighbours(portFilter) {
			if slices.ContainsFunc(other.demand.ports, port.clashes) {
				return fmt.Sprintf("%s holds port %d/%s there", other.key, port.number, port.protocol)
			}
		}
	}
	return ""
}
