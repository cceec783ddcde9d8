package rest

import (
	"net/http"
	"runtime"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/apiext"
)

// serverVersion is the Kubernetes release whose behaviour fakeapi follows.
var serverVersion = version.Info{
	Major: "1", Minor: "34", GitVersion: "v1.34.3+podstorm",
	GoVersion: runtime.Version(), Compiler: runtime.Compiler, Platform: runtime.GOOS + "/" + runtime.GOARCH,
}

func (h *handler) routeDiscovery() {
	groups := metav1.APIGroupList{TypeMeta: metav1.TypeMeta{Kind: "APIGroupList", APIVersion: "v1"}}
	for _, served := range servedGroups() {
		routeDocument(h, groupPath(served.GroupVersion), metav1.APIResourceList{
			TypeMeta:     metav1.TypeMeta{Kind: "APIResourceList", APIVersion: "v1"},
			GroupVersion: served.String(),
			APIResources: served.resources,
		})
		if served.Group == "" {
			continue
		}
		only := metav1.GroupVersionForDiscovery{GroupVersion: served.String(), Version: served.Version}
		group := metav1.APIGroup{Name: served.Group, Versions: []metav1.GroupVersionForDiscovery{only}, PreferredVersion: only}
		groups.Groups = append(groups.Groups, group)
		group.TypeMeta = metav1.TypeMeta{Kind: "APIGroup", APIVersion: "v1"}
		routeDocument(h, "/apis/"+served.Group, group)
	}
	routeDocument(h, "/apis", groups)
	routeDocument(h, "/api", metav1.APIVersions{TypeMeta: metav1.TypeMeta{Kind: "APIVersions"}, Versions: []string{"v1"}})
	routeDocument(h, "/version", serverVersion)
}

func routeDocument[T any](h *handler, path string, document T) {
	h.route(path, nil, verbs{http.MethodGet: func(c call) error {
		writeJSON(c.w, http.StatusOK, document)
		return nil
	}})
}

type servedGroup struct {
	schema.GroupVersion
	resources []metav1.APIResource
}

func servedGroups() []*servedGroup {
	groups := []*servedGroup{{
		GroupVersion: schema.GroupVersion{Group: apiext.Group, Version: apiext.Version},
		resources: []metav1.APIResource{
			{Name: apiext.BatchResource, Kind: "BindingBatch", Verbs: metav1.Verbs{"create"}},
			{Name: apiext.CheckedResource, Kind: "BindingBatch", Verbs: metav1.Verbs{}},
			{Name: apiext.EventBatchResource, Kind: "EventBatch", Verbs: metav1.Verbs{"create"}},
			{Name: apiext.RemovalBatchResource, Kind: "RemovalBatch", Verbs: metav1.Verbs{"create"}},
		},
	}}
	byVersion := map[schema.GroupVersion]*servedGroup{}
	for _, resource := range registry.Resources {
		group := byVersion[resource.GroupVersion]
		if group == nil {
			group = &servedGroup{GroupVersion: resource.GroupVersion}
			byVersion[resource.GroupVersion], groups = group, append(groups, group)
		}
		group.resources = append(group.resources, describe(resource)...)
	}
	return groups
}

func describe(r *registry.Resource) []metav1.APIResource {
	all := metav1.Verbs{"create", "delete", "deletecollection", "get", "list", "patch", "update", "watch"}
	if !r.DeletesCollections() {
		all = slices.DeleteFunc(all, func(verb string) bool { return verb == "deletecollection" })
	}
	described := []metav1.APIResource{{
		Name: r.Plural, SingularName: strings.ToLower(r.Kind), Kind: r.Kind, Namespaced: r.Namespaced,
		ShortNames: r.ShortNames, Categories: r.Categories, Verbs: all,
	}}
	addSubresource := func(name string, version schema.GroupVersion, kind string, verbs ...string) {
		described = append(described, metav1.APIResource{
			Name: r.Plural + "/" + name, Group: version.Group, Version: version.Version, Kind: kind, Namespaced: r.Namespaced, Verbs: verbs,
		})
	}
	for _, action := range r.Actions {
		addSubresource(action.Name, action.GroupVersion, action.Kind, "create")
		if action.Plural != "" {
			described = append(described, metav1.APIResource{
				Name: action.Plural, SingularName: action.Name, Kind: action.Kind, Namespaced: r.Namespaced, Verbs: metav1.Verbs{"create"},
			})
		}
	}
	if r.HasScale() {
		addSubresource("scale", registry.Scale.GroupVersion, registry.Scale.Kind, "get", "patch", "update")
	}
	if r.HasStatus() {
		addSubresource("status", schema.GroupVersion{}, r.Kind, "get", "patch", "update")
	}
	return described
}
