package profile

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// templateKinds maps the kinds that can be a template to their API version.
var templateKinds = map[string]string{"Pod": "v1", "Deployment": "apps/v1"}

func (l *loader) templates() {
	list := l.root.Key("templates")
	l.Templates = map[string]*corev1.Pod{}
	for name := range list.Entries() {
		l.Templates[name] = nil
	}
	if !someEntries(list, len(l.Templates), "web: {file: web.yaml}") {
		clear(l.Templates)
		return
	}
	used := map[yamldoc.Position]bool{}
	for name, at := range list.Entries() {
		checkName(at, name)
		manifest, found := l.manifest(at)
		if !found {
			continue
		}
		if used[manifest.Position()] && !manifest.CountAgain(at) {
			return
		}
		used[manifest.Position()] = true
		l.Templates[name] = podOf(manifest)
	}
}

func (l *loader) templateNames() []string { return slices.Sorted(maps.Keys(l.Templates)) }

// podOf returns the pod that a manifest describes, without what identifies one object or reports its state.
func podOf(manifest yamldoc.Value) *corev1.Pod {
	var template corev1.PodTemplateSpec
	at := manifest
	switch kind := manifest.Key("kind"); kind.Text() {
	case "Pod":
		var pod corev1.Pod
		manifest.Decode(&pod)
		template = corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
	case "Deployment":
		var deployment appsv1.Deployment
		manifest.Decode(&deployment)
		at, template = manifest.At("spec.template"), deployment.Spec.Template
		template.Namespace = deployment.Namespace
	default:
		oneOf(kind, "template kind", kind.Text(), slices.Sorted(maps.Keys(templateKinds)))
		return nil
	}
	if version, want := manifest.Key("apiVersion"), templateKinds[manifest.Key("kind").Text()]; version.Exists() && version.Text() != want {
		version.Problemf("%q does not have this kind: use %s", version.Text(), want)
	}
	pod := &corev1.Pod{
		TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   cmp.Or(template.Namespace, metav1.NamespaceDefault),
			Labels:      template.Labels,
			Annotations: template.Annotations,
		},
		Spec: template.Spec,
	}
	validatePod(manifest, at, pod)
	refuseMisleading(at.Key("spec"), &pod.Spec)
	return pod
}

// validatePod reports what the API server would refuse. The pod is at at, within manifest.
func validatePod(manifest, at yamldoc.Value, pod *corev1.Pod) {
	created := pod.DeepCopy()
	created.Name = "template"
	apidefaults.Pod(created)
	for _, err := range apivalidation.Pod(created) {
		place := at.At(err.Field)
		if err.Field == "metadata.namespace" {
			place = manifest.At(err.Field)
		}
		place.Problemf("%s", err.ErrorBody())
	}
}
