package profile

import (
	"fmt"
	"iter"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/manifest"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// declared indexes the objects that templates refer to. A snapshot has tens of thousands of each.
type declared struct {
	classes []*schedulingv1.PriorityClass
	keys    map[objectKey]bool
}

type objectKey struct{ kind, namespace, name string }

func (l *loader) declare(object apikinds.Object) {
	l.Objects = append(l.Objects, object)
	if class, is := object.(*schedulingv1.PriorityClass); is {
		l.declared.classes = append(l.declared.classes, class)
	}
	if l.declared.keys == nil {
		l.declared.keys = map[objectKey]bool{}
	}
	l.declared.keys[objectKey{object.GetObjectKind().GroupVersionKind().Kind, object.GetNamespace(), object.GetName()}] = true
}

func (l *loader) objects(entries []yamldoc.Value) {
	seen := map[string]bool{}
	for i := range entries {
		for _, at := range l.objectManifests(l.root.Key("objects").Index(i)) {
			object, kind := manifest.Supporting(at), manifest.Kind(at)
			if object == nil {
				continue
			}
			checkUnique(at.At("metadata.name"), kind+" "+path.Join(object.GetNamespace(), object.GetName()), seen, "declare each object once")
			switch kind {
			case "Namespace":
				if slices.Contains(apidefaults.SystemNamespaces, object.GetName()) {
					at.At("metadata.name").Problemf("every cluster has this namespace already: remove it")
				}
			case "ReplicaSet", "ReplicationController", "StatefulSet":
				markInert(object)
			}
			l.declare(object)
		}
	}
}

// objectManifests returns the entry itself, or the manifests of supporting kinds in the file that it names.
func (l *loader) objectManifests(entry yamldoc.Value) []yamldoc.Value {
	name, named := fileNamedBy(entry)
	if !named {
		return []yamldoc.Value{entry}
	}
	file := l.fileBeside(entry.Key("file"), name)
	manifests := manifest.OfKinds(file.documents, manifest.SupportingKinds())
	for _, other := range manifest.Unlist(file.documents) {
		if kind := manifest.Kind(other); !slices.Contains(manifest.SupportingKinds(), kind) && !slices.Contains(templateKinds, kind) {
			l.Warnings = append(l.Warnings, fmt.Sprintf("%s: the kind %q is passed over, as scheduling does not read it", other.Position(), kind))
		}
	}
	if file.ok && len(manifests) == 0 {
		entry.Key("file").Problemf("%s holds no object that bears on scheduling: %s", name, yamldoc.Suggest("", manifest.SupportingKinds()))
	}
	return manifests
}

// markInert keeps controllers off an owner: the storm decides how many pods there are.
func markInert(owner metav1.Object) {
	annotations := owner.GetAnnotations()
	if annotations == nil {
		annotations = map[string]string{}
	}
	annotations[apiext.InertAnnotation] = "true"
	owner.SetAnnotations(annotations)
}

// Stored returns a template's pod as the API server would store it.
func (p *Profile) Stored(template string) *corev1.Pod { return p.StoredPods()(template) }

// StoredPods is Stored for many calls from one goroutine. Calls for one template share their pod.
func (p *Profile) StoredPods() func(template string) *corev1.Pod {
	classes, pods := slices.Collect(objectsOf[*schedulingv1.PriorityClass](p)), map[string]*corev1.Pod{}
	return func(template string) *corev1.Pod {
		if pods[template] == nil {
			pod := p.Templates[template].DeepCopy()
			_ = apidefaults.Priority(pod, slices.Values(classes)) // Loading has reported any error.
			apidefaults.Pod(pod)
			pods[template] = pod
		}
		return pods[template]
	}
}

func objectsOf[T apikinds.Object](p *Profile) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, object := range p.Objects {
			if typed, is := object.(T); is && !yield(typed) {
				return
			}
		}
	}
}

func find[T apikinds.Object](p *Profile, namespace, name string) (object T, found bool) {
	for candidate := range objectsOf[T](p) {
		if candidate.GetNamespace() == namespace && candidate.GetName() == name {
			return candidate, true
		}
	}
	return object, false
}
