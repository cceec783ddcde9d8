package apidefaults

import (
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// containerOfPod sets the defaults that a template's container does not get.
func containerOfPod(c *corev1.Container, hostNetwork bool) {
	fillAmounts(&c.Resources.Requests, c.Resources.Limits, func(corev1.ResourceName) bool { return true })
	if hostNetwork {
		for i := range c.Ports {
			fill(&c.Ports[i].HostPort, c.Ports[i].ContainerPort)
		}
	}
}

func container(c *corev1.Container) {
	fill(&c.ImagePullPolicy, pullPolicy(c.Image))
	fill(&c.TerminationMessagePath, corev1.TerminationMessagePathDefault)
	fill(&c.TerminationMessagePolicy, corev1.TerminationMessageReadFile)
	roundUp(c.Resources.Limits)
	roundUp(c.Resources.Requests)
	for i := range c.Ports {
		fill(&c.Ports[i].Protocol, corev1.ProtocolTCP)
	}
	for _, variable := range c.Env {
		if variable.ValueFrom != nil {
			fieldSelector(variable.ValueFrom.FieldRef)
		}
	}
	probe(c.LivenessProbe)
	probe(c.ReadinessProbe)
	probe(c.StartupProbe)
	if c.Lifecycle != nil {
		hook(c.Lifecycle.PostStart)
		hook(c.Lifecycle.PreStop)
	}
}

// dropRestartRules keeps only the policy that makes a sidecar. The rest is behind a feature gate that is off.
func dropRestartRules(spec *corev1.PodSpec) {
	for i := range spec.Containers {
		spec.Containers[i].RestartPolicy, spec.Containers[i].RestartPolicyRules = nil, nil
	}
	for i := range spec.InitContainers {
		c := &spec.InitContainers[i]
		c.RestartPolicyRules = nil
		if c.RestartPolicy != nil && *c.RestartPolicy != corev1.ContainerRestartPolicyAlways {
			c.RestartPolicy = nil
		}
	}
}

// pullPolicy is Always for the tag "latest", which an image with neither tag nor digest implies.
func pullPolicy(image string) corev1.PullPolicy {
	name, _, hasDigest := strings.Cut(image, "@")
	_, tag, hasTag := strings.Cut(name[strings.LastIndexByte(name, '/')+1:], ":")
	if tag == "latest" || image != "" && !hasTag && !hasDigest {
		return corev1.PullAlways
	}
	return corev1.PullIfNotPresent
}

func probe(p *corev1.Probe) {
	if p == nil {
		return
	}
	fill(&p.TimeoutSeconds, 1)
	fill(&p.PeriodSeconds, 10)
	fill(&p.SuccessThreshold, 1)
	fill(&p.FailureThreshold, 3)
	httpGet(p.HTTPGet)
	if p.GRPC != nil {
		fillPointer(&p.GRPC.Service, "")
	}
}

func hook(handler *corev1.LifecycleHandler) {
	if handler != nil {
		httpGet(handler.HTTPGet)
	}
}

func httpGet(action *corev1.HTTPGetAction) {
	if action != nil {
		fill(&action.Path, "/")
		fill(&action.Scheme, corev1.URISchemeHTTP)
	}
}

func fieldSelector(selector *corev1.ObjectFieldSelector) {
	if selector != nil {
		fill(&selector.APIVersion, "v1")
	}
}
