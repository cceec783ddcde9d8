package preemption

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

// standIn is a pod that stays, replaced for a what-if by a copy with fewer host ports.
type standIn struct{ pod, double *cluster.Pod }

// releaseSharedPorts makes a port of the removed pods free even if a pod that
// stays has it too, as it is to kube-scheduler, which keeps a node's ports as a
// set. Only pods bound by hand can share a port.
func (p *plugin) releaseSharedPorts(removed []*cluster.Pod, node cluster.NodeID) (standIns []standIn) {
	released := func(port corev1.ContainerPort) bool {
		return slices.ContainsFunc(removed, func(other *cluster.Pod) bool {
			return slices.ContainsFunc(other.HostPorts, func(freed corev1.ContainerPort) bool { return socketOf(freed) == socketOf(port) })
		})
	}
	for _, pod := range p.cluster.Pods(node) {
		if slices.ContainsFunc(pod.HostPorts, released) {
			double, shape := *pod, *pod.Shape
			shape.HostPorts = slices.DeleteFunc(slices.Clone(shape.HostPorts), released)
			double.Shape, double.Node = &shape, cluster.NoNode
			standIns = append(standIns, standIn{pod, &double})
		}
	}
	for _, s := range standIns {
		p.cluster.Remove(s.pod)
		p.cluster.PlaceAt(s.double, node)
	}
	return standIns
}

func (p *plugin) dismiss(standIns []standIn, node cluster.NodeID) {
	for _, s := range standIns {
		p.cluster.Remove(s.double)
		p.cluster.PlaceAt(s.pod, node)
	}
}

func socketOf(port corev1.ContainerPort) corev1.ContainerPort {
	return corev1.ContainerPort{HostIP: cmp.Or(port.HostIP, "0.0.0.0"), Protocol: cmp.Or(port.Protocol, corev1.ProtocolTCP), HostPort: port.HostPort}
}
