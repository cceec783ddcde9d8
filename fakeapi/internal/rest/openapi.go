package rest

import (
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// kubectl reads OpenAPI to learn whether the server checks fields itself, which
// it sees from the parameters of a kind's PATCH. Finding no schemas, it computes
// patches from the types that are built into it.

type openAPIIndex struct {
	Paths map[string]openAPILink `json:"paths"`
}

type openAPILink struct {
	URL string `json:"serverRelativeURL"`
}

type openAPIDocument struct {
	OpenAPI    string                 `json:"openapi"`
	Info       openAPIInfo            `json:"info"`
	Paths      map[string]openAPIPath `json:"paths"`
	Components struct{}               `json:"components"`
}

type openAPIInfo struct {
	Title   string `json:"title"`
	Version string `json:"version"`
}

type openAPIPath struct {
	Parameters []openAPIParameter `json:"parameters"`
	Patch      openAPIOperation   `json:"patch"`
}

type openAPIOperation struct {
	Kind       metav1.GroupVersionKind    `json:"x-kubernetes-group-version-kind"`
	Parameters []openAPIParameter         `json:"parameters"`
	Responses  map[string]openAPIResponse `json:"responses"`
}

type openAPIResponse struct {
	Description string `json:"description"`
}

type openAPIParameter struct {
	Name     string `json:"name"`
	In       string `json:"in"`
	Required bool   `json:"required"`
	Schema   struct {
		Type string `json:"type"`
	} `json:"schema"`
}

func stringParameters(in string, names ...string) []openAPIParameter {
	parameters := make([]openAPIParameter, len(names))
	for i, name := range names {
		parameters[i] = openAPIParameter{Name: name, In: in, Required: in == "path"}
		parameters[i].Schema.Type = "string"
	}
	return parameters
}

func (h *handler) routeOpenAPI() {
	const root = "/openapi/v3"
	index := openAPIIndex{Paths: map[string]openAPILink{}}
	documents := map[string]*openAPIDocument{}
	for _, resource := range registry.Resources {
		group := groupPath(resource.GroupVersion)
		if documents[group] == nil {
			documents[group] = &openAPIDocument{OpenAPI: "3.0.0", Info: openAPIInfo{"fakeapi", serverVersion.GitVersion}, Paths: map[string]openAPIPath{}}
			index.Paths[strings.TrimPrefix(group, "/")] = openAPILink{root + group}
			routeDocument(h, root+group, documents[group])
		}
		documents[group].Paths[collectionPath(resource)+"/{name}"] = describePatch(resource)
	}
	routeDocument(h, root, index)
	h.mux.HandleFunc("GET /openapi/v2", serveEmptyOpenAPIV2)
}

func describePatch(resource *registry.Resource) openAPIPath {
	inPath := []string{"name"}
	if resource.Namespaced {
		inPath = append(inPath, "namespace")
	}
	return openAPIPath{
		Parameters: stringParameters("path", inPath...),
		Patch: openAPIOperation{
			Kind:       metav1.GroupVersionKind(resource.GroupVersion.WithKind(resource.Kind)),
			Parameters: stringParameters("query", "dryRun", "fieldValidation"),
			Responses:  map[string]openAPIResponse{"200": {"OK"}},
		},
	}
}

// serveEmptyOpenAPIV2 is for a file of kind List, which kubectl always checks against
// version 2. With no schemas there it passes the items on, and the server checks them.
func serveEmptyOpenAPIV2(w http.ResponseWriter, r *http.Request) {
	const version = "2.0"
	if strings.Contains(r.Header.Get("Accept"), "protobuf") {
		w.Header().Set("Content-Type", "application/com.github.proto-openapi.spec.v2.v1.0+protobuf")
		_, _ = w.Write(append(appendFieldStart(nil, 1, len(version)), version...))
		return
	}
	writeJSON(w, http.StatusOK, struct {
		Swagger string      `json:"swagger"`
		Info    openAPIInfo `json:"info"`
		Paths   struct{}    `json:"paths"`
	}{Swagger: version, Info: openAPIInfo{"fakeapi", serverVersion.GitVersion}})
}
