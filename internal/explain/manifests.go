package explain

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/manifest"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// Manifests are the workloads to judge, and the objects that would be applied
// with them. The zero Manifests is empty.
type Manifests struct {
	// Namespace, if set, replaces "default" for the manifests that name none.
	Namespace string

	report     yamldoc.Report
	files      []string
	workloads  []*manifest.Workload
	objects    []apikinds.Object
	passedOver []string // kinds
}

// Add reads a file's text. Err tells of its problems.
func (m *Manifests) Add(file string, text []byte) {
	m.files = append(m.files, file)
	documents, _ := m.report.Parse(file, text)
	for _, document := range manifest.Unlist(documents) {
		switch kind := manifest.Kind(document); {
		case isForeign(document):
			m.passOver(kind)
		case slices.Contains(manifest.WorkloadKinds(), kind):
			workload := manifest.ReadWorkload(document)
			if m.movesToNamespace(document) {
				workload.Namespace, workload.Template.Namespace = m.Namespace, m.Namespace
			}
			workload.CheckController()
			m.workloads = append(m.workloads, workload)
		case slices.Contains(manifest.SupportingKinds(), kind):
			object := manifest.Supporting(document)
			if object.GetNamespace() != "" && m.movesToNamespace(document) {
				object.SetNamespace(m.Namespace)
			}
			m.objects = append(m.objects, object)
		case scheme.Scheme.Recognizes(kindOf(document)):
			m.passOver(kind)
		default:
			manifest.RefuseKind(document, slices.Compact(slices.Sorted(slices.Values(append(manifest.WorkloadKinds(), manifest.SupportingKinds()...)))))
		}
	}
}

// Err lists the problems of the files.
func (m *Manifests) Err() error {
	if len(m.workloads) == 0 && m.report.Err() == nil {
		m.report.Flag(strings.Join(m.files, ", ")).Problemf("no pods to judge: give a manifest whose kind is one of %s", strings.Join(manifest.WorkloadKinds(), ", "))
	}
	return m.report.Err()
}

func (m *Manifests) movesToNamespace(document yamldoc.Value) bool {
	return m.Namespace != "" && document.At("metadata.namespace").Text() == ""
}

func (m *Manifests) passOver(kind string) {
	if !slices.Contains(m.passedOver, kind) {
		m.passedOver = append(m.passedOver, kind)
	}
}

func kindOf(document yamldoc.Value) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(document.Key("apiVersion").Text(), manifest.Kind(document))
}

// isForeign spots a custom resource, whose kind may be a built-in one's too. Its group has a dot, which "app" for "apps" has not.
func isForeign(document yamldoc.Value) bool {
	kind := kindOf(document)
	return kind.Kind != "" && strings.Contains(kind.Group, ".") && !scheme.Scheme.IsGroupRegistered(kind.Group)
}
