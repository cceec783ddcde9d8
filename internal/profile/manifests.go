package profile

import (
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/manifest"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// reference is a template that is kept in another file.
type reference struct {
	File string `json:"file"`
	// Name chooses among several manifests by metadata.name.
	Name string `json:"name"`
}

// manifest returns the manifest that a template is, or refers to.
func (l *loader) manifest(template yamldoc.Value) (none yamldoc.Value, found bool) {
	if slices.ContainsFunc([]string{"kind", "apiVersion", "spec"}, func(key string) bool { return template.Key(key).Exists() }) {
		return template, true
	}
	var ref reference
	if template.Decode(&ref); ref.File == "" {
		template.Problemf("give a manifest with kind and spec, or {file: PATH}")
		return none, false
	}
	candidates := l.manifestsIn(template.Key("file"), ref.File)
	var names []string
	for _, candidate := range candidates {
		names = append(names, candidate.At("metadata.name").Text())
	}
	chosen := slices.Index(names, ref.Name)
	switch {
	case len(candidates) == 0:
	case ref.Name == "" && len(candidates) == 1:
		return candidates[0], true
	case ref.Name == "":
		template.Problemf("%s holds %d pods and deployments: add name, with one of %s", ref.File, len(names), strings.Join(names, ", "))
	case chosen < 0:
		oneOf(template.Key("name"), "pod or deployment", ref.Name, names)
	case slices.Contains(names[chosen+1:], ref.Name):
		template.Key("name").Problemf("%s holds more than one %q: move the one you mean to a file of its own", ref.File, ref.Name)
	default:
		return candidates[chosen], true
	}
	return none, false
}

// manifestsIn returns the pods and deployments in a file. If there are none, it reports why.
func (l *loader) manifestsIn(at yamldoc.Value, path string) []yamldoc.Value {
	file := l.fileBeside(at, path)
	documents := file.documents
	manifests := manifest.OfKinds(documents, templateKinds)
	switch {
	case !file.ok || len(manifests) > 0:
	case len(documents) == 0:
		at.Problemf("%s is empty: give it a Pod or a Deployment", path)
	case len(documents) == 1 && documents[0].Key("kind").Text() != "List":
		return documents // It was meant, so it gets the problems of a template.
	default:
		at.Problemf("%s holds no manifest with kind: Pod or kind: Deployment", path)
	}
	return manifests
}
