package scenario

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/profile"
)

// Batch is the objects of one kind that stand before the storm.
type Batch struct {
	Plural  string
	Objects []apikinds.Object
}

// Batches returns all that stands before the storm, in the order to create it.
func (s *Scenario) Batches() []Batch {
	batches := []Batch{{"nodes", asObjects(s.Nodes)}}
	for _, kind := range apikinds.Supporting {
		// A budget's status counts the placed pods, so it comes after them.
		if kind.Holds(&policyv1.PodDisruptionBudget{}) {
			batches = append(batches, Batch{"pods", asObjects(s.Placed)})
		}
		objects := slices.DeleteFunc(slices.Clone(s.Objects), func(object apikinds.Object) bool { return !kind.Holds(object) })
		batches = append(batches, Batch{kind.Plural, objects})
	}
	return batches
}

func asObjects[T apikinds.Object](typed []T) []apikinds.Object {
	objects := make([]apikinds.Object, len(typed))
	for i, object := range typed {
		objects[i] = object
	}
	return objects
}

// missingNamespaces are those in use that neither the profile nor the API server creates.
func missingNamespaces(p *profile.Profile) (missing []apikinds.Object) {
	used := map[string]bool{}
	for _, workload := range p.Workloads {
		used[p.Templates[workload.Template].Namespace] = true
	}
	for _, placement := range p.Cluster.Placed {
		used[p.Templates[placement.Template].Namespace] = true
	}
	for _, object := range p.Objects {
		used[object.GetNamespace()] = true
	}
	for _, object := range p.Objects {
		if namespace, declared := object.(*corev1.Namespace); declared {
			delete(used, namespace.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(used)) {
		if name != "" && !slices.Contains(apidefaults.SystemNamespaces, name) {
			missing = append(missing, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}})
		}
	}
	return missing
}
