package draw

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

const sandbox = "sandbox"

var sandboxOverhead = corev1.ResourceList{corev1.ResourceCPU: millis(130), corev1.ResourceMemory: mebibytes(90)}

// fillContainers gives the pod everything that bears on its requests. Size is the most millicores of a container.
func (d *drawer) fillContainers(spec *corev1.PodSpec, size int) {
	for i := range pick(d, 1, 1, 1, 2, 3) {
		spec.Containers = append(spec.Containers, d.container(fmt.Sprint("main-", i), size/(i+1)))
	}
	for i := range pick(d, 0, 0, 0, 0, 1, 2, 3) {
		container := d.container(fmt.Sprint("init-", i), size)
		container.RestartPolicy = maybe(d, 45, corev1.ContainerRestartPolicyAlways)
		spec.InitContainers = append(spec.InitContainers, container)
	}
	if d.chance(10) {
		spec.RuntimeClassName, spec.Overhead = new(sandbox), sandboxOverhead
	}
	if d.chance(12) {
		spec.Resources = d.podResources(spec)
	}
	if d.chance(18) {
		d.openPorts(spec)
	}
}

func (d *drawer) container(name string, size int) corev1.Container {
	asked, exact := corev1.ResourceList{}, corev1.ResourceList{}
	if d.chance(85) {
		asked[corev1.ResourceCPU] = millis(d.IntN(size/50+1) * 50)
	}
	if d.chance(85) {
		asked[corev1.ResourceMemory] = mebibytes(d.IntN(size/40+1) * 64)
	}
	if d.chance(8) {
		asked[corev1.ResourceEphemeralStorage] = mebibytes(pick(d, 512, 3000))
	}
	if d.chance(10) {
		exact[pick(d, gpu, gpu, fpga)] = count(pick(d, 0, 1, 1, 2))
	}
	if _, ok := asked[corev1.ResourceMemory]; ok && d.chance(3) {
		exact[hugePages] = mebibytes(pick(d, 64, 256))
	}
	resources := corev1.ResourceRequirements{Requests: asked, Limits: exact}
	for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
		if request, ok := asked[name]; ok && d.chance(20) {
			// A limit counts only where it stands in for a missing request.
			if d.chance(50) {
				delete(asked, name)
			} else {
				request.Add(request)
			}
			exact[name] = request
		}
	}
	return corev1.Container{Name: name, Image: pick(d, podImages...), Resources: resources}
}

// podResources covers whatever the containers ask for, as validation demands.
func (d *drawer) podResources(spec *corev1.PodSpec) *corev1.ResourceRequirements {
	spare := corev1.ResourceList{corev1.ResourceCPU: millis(d.between(1, 600)), corev1.ResourceMemory: mebibytes(d.between(1, 900))}
	whole := corev1.ResourceList{}
	for _, name := range some(d, 1, 2, corev1.ResourceCPU, corev1.ResourceMemory) {
		sum := spare[name]
		for _, containers := range [][]corev1.Container{spec.InitContainers, spec.Containers} {
			for _, c := range containers {
				amount, limited := c.Resources.Limits[name]
				if !limited {
					amount = c.Resources.Requests[name]
				}
				sum.Add(amount)
			}
		}
		whole[name] = sum
	}
	if d.chance(30) {
		return &corev1.ResourceRequirements{Limits: whole}
	}
	return &corev1.ResourceRequirements{Requests: whole}
}

func (d *drawer) openPorts(spec *corev1.PodSpec) {
	spec.HostNetwork = d.chance(20)
	for _, number := range some[int32](d, 1, 2, 80, 443, 9100) {
		port := corev1.ContainerPort{ContainerPort: number, Protocol: pick[corev1.Protocol](d, "", "", "TCP", "UDP")}
		if !spec.HostNetwork {
			port.HostPort, port.HostIP = pick(d, number, number, number, 0), pick(d, "", "", "0.0.0.0", "192.0.2.1", "192.0.2.2")
		}
		owner := &spec.Containers[0]
		if len(spec.InitContainers) > 0 && d.chance(50) {
			owner = &spec.InitContainers[0]
		}
		owner.Ports = append(owner.Ports, port)
	}
}
