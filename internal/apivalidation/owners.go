package apivalidation

import (
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apimachineryvalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

const selectorMismatch = "`selector` does not match template `labels`"

func (c *checker) service(service *corev1.Service) {
	c.namedMetadata(&service.ObjectMeta, true, apimachineryvalidation.NameIsDNS1035Label)
	at, spec := c.root("spec"), &service.Spec
	if len(spec.Ports) == 0 && spec.ClusterIP != corev1.ClusterIPNone && spec.Type != corev1.ServiceTypeExternalName {
		c.required(at.child("ports"), "")
	}
	c.labels(at.child("selector"), spec.Selector)
}

func (c *checker) replicationController(controller *corev1.ReplicationController) {
	c.metadata(&controller.ObjectMeta, true)
	at, spec := c.root("spec"), &controller.Spec
	c.notNegative(at.child("replicas"), spec.Replicas)
	if len(spec.Selector) == 0 {
		c.required(at.child("selector"), "")
	}
	if spec.Template == nil {
		c.required(at.child("template"), "")
		return
	}
	c.template(at.child("template"), spec.Template, labels.SelectorFromValidatedSet(spec.Selector))
	c.restarting("ReplicationController", spec.Template)
}

func (c *checker) statefulSet(set *appsv1.StatefulSet) {
	c.namedMetadata(&set.ObjectMeta, true, apimachineryvalidation.NameIsDNSLabel)
	c.replicated("statefulset", "StatefulSet", set.Spec.Replicas, set.Spec.Selector, &set.Spec.Template)
}

// replicated checks the spec of a controller of pods. The server's messages have two names for its kind.
func (c *checker) replicated(lowerKind, kind string, replicas *int32, selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	at := c.root("spec")
	c.notNegative(at.child("replicas"), replicas)
	if selector == nil {
		c.required(at.child("selector"), "")
	}
	c.refuseEmpty(lowerKind, selector)
	c.selected(selector, template)
	c.restarting(kind, template)
}

func (c *checker) refuseEmpty(kind string, selector *metav1.LabelSelector) {
	if selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		invalid(c, c.root("spec").child("selector"), selector, "empty selector is invalid for "+kind)
	}
}

// selected checks a selector and the template that it must match.
func (c *checker) selected(selector *metav1.LabelSelector, template *corev1.PodTemplateSpec) {
	at := c.root("spec")
	c.labelSelector(at.child("selector"), selector)
	if parsed, err := metav1.LabelSelectorAsSelector(selector); err == nil {
		c.template(at.child("template"), template, parsed)
	} else {
		invalid(c, at.child("selector"), selector, "invalid label selector")
	}
}

func (c *checker) template(at path, template *corev1.PodTemplateSpec, selector labels.Selector) {
	c.labels(at.child("labels"), template.Labels)
	c.add(apimachineryvalidation.ValidateAnnotations(template.Annotations, at.child("annotations").Path)...)
	if !selector.Matches(labels.Set(template.Labels)) {
		invalid(c, at.child("metadata").child("labels"), template.Labels, selectorMismatch)
	}
	c.podSpec(at.child("spec"), &template.Spec)
	if len(template.Spec.EphemeralContainers) > 0 {
		c.forbidden(at.child("spec").child("ephemeralContainers"), "ephemeral containers not allowed in pod template")
	}
}

// restarting wants a template whose pods never end by themselves.
func (c *checker) restarting(kind string, template *corev1.PodTemplateSpec) {
	at := c.root("spec").child("template").child("spec")
	oneOf(c, at.child("restartPolicy"), template.Spec.RestartPolicy, corev1.RestartPolicyAlways)
	if template.Spec.ActiveDeadlineSeconds != nil {
		c.forbidden(at.child("activeDeadlineSeconds"), "activeDeadlineSeconds in "+kind+" is not Supported")
	}
}
