// Package manifest reads Kubernetes objects as people write them: strictly,
// and with what the API server would refuse reported at its line.
package manifest

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/apivalidation"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// Kind returns a manifest's kind, as written.
func Kind(manifest yamldoc.Value) string { return manifest.Key("kind").Text() }

// Unlist replaces each List, as kubectl prints one, with its items, and likewise a bare list, as jq does.
func Unlist(documents []yamldoc.Value) (manifests []yamldoc.Value) {
	for _, document := range documents {
		if document.IsList() {
			manifests = append(manifests, Unlist(slices.Collect(document.Items()))...)
			continue
		}
		list := document.Key("items")
		if kind := Kind(document); kind != "List" && (!strings.HasSuffix(kind, "List") || !list.Exists()) {
			manifests = append(manifests, document)
			continue
		}
		var items []yamldoc.Value
		list.Decode(&items)
		for i := range items {
			items[i] = list.Index(i)
		}
		manifests = append(manifests, Unlist(items)...)
	}
	return manifests
}

// OfKinds is Unlist without the manifests of other kinds. It reports one that differs
// from a wanted kind only in case, or in marks such as curly quotes and no-break spaces.
func OfKinds(documents []yamldoc.Value, kinds []string) []yamldoc.Value {
	return slices.DeleteFunc(Unlist(documents), func(manifest yamldoc.Value) bool {
		kind := Kind(manifest)
		bare := strings.TrimFunc(kind, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		i := slices.IndexFunc(kinds, func(wanted string) bool { return strings.EqualFold(wanted, bare) })
		if i >= 0 && kinds[i] != kind {
			RefuseKind(manifest, kinds)
		}
		return i < 0 || kinds[i] != kind
	})
}

// SupportingKinds names the kinds that Supporting reads.
func SupportingKinds() (names []string) {
	for _, kind := range apikinds.Supporting {
		names = append(names, kind.Kind)
	}
	return names
}

// Supporting returns what a client would send to create the object: valid,
// but not yet defaulted. It reports a kind that is not supporting, and returns nil.
func Supporting(manifest yamldoc.Value) apikinds.Object {
	i := slices.Index(SupportingKinds(), Kind(manifest))
	if i < 0 {
		RefuseKind(manifest, SupportingKinds())
		return nil
	}
	kind := apikinds.Supporting[i]
	checkVersion(manifest, kind.GroupVersion().String())
	object := kind.New()
	manifest.Decode(object)
	object.GetObjectKind().SetGroupVersionKind(kind.GroupVersionKind)
	forgetIdentity(object)
	namespace := ""
	if kind.Namespaced {
		namespace = cmp.Or(object.GetNamespace(), metav1.NamespaceDefault)
	}
	object.SetNamespace(namespace)
	validate(manifest, object)
	return object
}

func validate(manifest yamldoc.Value, object apikinds.Object) {
	created := object.DeepCopyObject()
	apidefaults.Object(created)
	for _, err := range apivalidation.Object(created) {
		manifest.At(err.Field).Problemf("%s", err.ErrorBody())
	}
}

// RefuseKind reports that the manifest's kind is missing, or none of these.
func RefuseKind(manifest yamldoc.Value, kinds []string) {
	if kind := Kind(manifest); kind == "" {
		manifest.Key("kind").Problemf("is missing: %s", yamldoc.Suggest("", kinds))
	} else {
		manifest.Key("kind").Problemf("%q cannot be used here: %s", kind, yamldoc.Suggest(kind, kinds))
	}
}

func checkVersion(manifest yamldoc.Value, want string) {
	if version := manifest.Key("apiVersion"); version.Exists() && version.Text() != want {
		version.Problemf("%q does not have this kind: use %s", version.Text(), want)
	}
}

// forgetIdentity drops what ties the output of kubectl get to the cluster that it came from.
func forgetIdentity(object metav1.Object) {
	object.SetUID("")
	object.SetResourceVersion("")
	object.SetCreationTimestamp(metav1.Time{})
	object.SetManagedFields(nil)
	object.SetOwnerReferences(nil)
}
