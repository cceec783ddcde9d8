package apivalidation

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func (c *checker) containers(at path, spec *corev1.PodSpec) {
	if len(spec.Containers) == 0 {
		c.required(at.child("containers"), "")
	}
	names, hostPorts := map[string]bool{}, map[string]bool{}
	for i := range spec.Containers {
		at, container := at.child("containers").index(i), &spec.Containers[i]
		c.container(at, container, names)
		c.ports(at.child("ports"), container.Ports, spec.HostNetwork, hostPorts)
	}
	for i := range spec.InitContainers {
		at, container := at.child("initContainers").index(i), &spec.InitContainers[i]
		c.container(at, container, names)
		// Init containers run one at a time, so they may reuse a host port.
		c.ports(at.child("ports"), container.Ports, false, map[string]bool{})
	}
}

func (c *checker) container(at path, container *corev1.Container, names map[string]bool) {
	c.memberName(at.child("name"), container.Name, names)
	if container.Image == "" {
		c.required(at.child("image"), "")
	} else if strings.TrimSpace(container.Image) != container.Image {
		invalid(c, at.child("image"), container.Image, "must not have leading or trailing whitespace")
	}
	oneOf(c, at.child("imagePullPolicy"), container.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	c.resources(at.child("resources"), &container.Resources, (*checker).containerResourceName)
}

func (c *checker) ports(list path, ports []corev1.ContainerPort, hostNetwork bool, taken map[string]bool) {
	for i, port := range ports {
		at := list.index(i)
		if port.ContainerPort == 0 {
			c.required(at.child("containerPort"), "")
		} else {
			invalid(c, at.child("containerPort"), port.ContainerPort, validation.IsValidPortNum(int(port.ContainerPort))...)
		}
		oneOf(c, at.child("protocol"), port.Protocol, corev1.ProtocolSCTP, corev1.ProtocolTCP, corev1.ProtocolUDP)
		if port.HostPort == 0 {
			continue
		}
		invalid(c, at.child("hostPort"), port.HostPort, validation.IsValidPortNum(int(port.HostPort))...)
		c.unique(at.child("hostPort"), fmt.Sprintf("%s/%s/%d", port.Protocol, port.HostIP, port.HostPort), taken)
		if hostNetwork && port.HostPort != port.ContainerPort {
			invalid(c, at.child("hostPort"), port.HostPort, "must match `containerPort` when `hostNetwork` is true")
		}
	}
}
