package profile

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/manifest"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

var templateKinds = []string{"Deployment", "Pod"}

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
		written, found := l.manifest(at)
		if !found {
			continue
		}
		if used[written.Position()] && !written.CountAgain(at) {
			return
		}
		used[written.Position()] = true
		l.Templates[name] = l.podOf(name, at, written)
	}
}

func (l *loader) templateNames() []string { return slices.Sorted(maps.Keys(l.Templates)) }

// podOf returns the pod that a manifest describes, without what identifies one object or reports its state.
func (l *loader) podOf(name string, entry, at yamldoc.Value) *corev1.Pod {
	kind := manifest.Kind(at)
	if !slices.Contains(templateKinds, kind) {
		manifest.RefuseKind(at, templateKinds)
		return nil
	}
	workload := manifest.ReadWorkload(at)
	pod := workload.Template
	// No number is longer than this one.
	workload.Admit(Numbered(pod, 2*maxPods), slices.Values(l.declared.classes))
	l.refuseMisleading(workload.TemplateAt.Key("spec"), Numbered(pod, 0))
	l.checkBehavior(workload.TemplateAt.At("metadata.annotations"), pod)
	if kind == "Deployment" {
		if labelsAreNumbered(pod.Labels) {
			workload.TemplateAt.At("metadata.labels").Problemf("a Deployment's pods all have the same labels: remove %s, or make this a Pod", IndexPlaceholder)
		}
		l.adopt(entry, name, pod)
	}
	return pod
}
