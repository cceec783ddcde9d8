package dump

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
)

// Complete does for an object written by hand, which has no UID, what an API server would have done.
func Complete(object apikinds.Object) {
	_, namespaced := object.(*corev1.Pod)
	for _, kind := range apikinds.Supporting {
		namespaced = namespaced || kind.Namespaced && kind.Holds(object)
	}
	if namespaced {
		object.SetNamespace(cmp.Or(object.GetNamespace(), metav1.NamespaceDefault))
	}
	apidefaults.Object(object)
}
