package rest

import (
	"crypto/subtle"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/apiext"
)

type handler struct {
	registry *registry.Registry
	token    string
	mux      *http.ServeMux
	metrics  metrics
}

// New returns the API of r, for those who bear token.
func New(r *registry.Registry, token string) http.Handler {
	h := &handler{registry: r, token: token, mux: http.NewServeMux()}
	h.routeMetrics()
	for _, resource := range registry.Resources {
		h.routeResource(resource)
	}
	h.route(apiext.BatchPath, nil, verbs{http.MethodPost: h.bindBatch})
	h.route(apiext.EventBatchPath, nil, verbs{http.MethodPost: h.createEventBatch})
	h.route(apiext.RemovalBatchPath, nil, verbs{http.MethodPost: h.removeBatch})
	h.routeDiscovery()
	h.routeOpenAPI()
	h.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeError(w, statusError(http.StatusNotFound, metav1.StatusReasonNotFound, "the server could not find the requested resource"))
	})
	return h
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/healthz", "/livez", "/readyz":
		_, _ = w.Write([]byte("ok"))
		return
	}
	token, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	if subtle.ConstantTimeCompare([]byte(token), []byte(h.token)) != 1 {
		writeError(w, apierrors.NewUnauthorized("Unauthorized"))
		return
	}
	h.mux.ServeHTTP(w, r)
}

// call is one request, with what its URL and headers ask for.
type call struct {
	*http.Request
	registry.Ref
	w          http.ResponseWriter
	format     format
	dryRun     bool
	validation fieldValidation
}

// verbs maps HTTP methods to their handlers, which return an error only before they have answered.
type verbs map[string]func(call) error

func (h *handler) route(pattern string, resource *registry.Resource, methods verbs) {
	h.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		if methods[r.Method] != nil {
			h.metrics.requests.WithLabelValues(r.Method, pattern).Inc()
		}
		if err := methods.serve(w, r, resource); err != nil {
			writeError(w, err)
		}
	})
}

func (v verbs) serve(w http.ResponseWriter, r *http.Request, resource *registry.Resource) (err error) {
	verb := v[r.Method]
	if verb == nil {
		return statusError(http.StatusMethodNotAllowed, metav1.StatusReasonMethodNotAllowed, "the server does not allow this method on the requested resource")
	}
	c := call{Request: r, w: w, Ref: registry.Ref{Resource: resource, Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}}
	parameters := r.URL.Query()
	if c.format, err = negotiate(r.Header.Get("Accept"), parameters); err != nil {
		return err
	}
	dryRun, validation := parameters["dryRun"], parameters.Get("fieldValidation")
	if err := checkWriteOptions(r.Method, dryRun, validation); err != nil {
		return err
	}
	c.dryRun, c.validation = len(dryRun) > 0, fieldValidation(validation)
	return verb(c)
}

var optionKinds = map[string]string{
	http.MethodPost: "CreateOptions", http.MethodPut: "UpdateOptions", http.MethodPatch: "PatchOptions", http.MethodDelete: "DeleteOptions",
}

func checkWriteOptions(method string, dryRun []string, validation string) error {
	if method == http.MethodGet || (len(dryRun) == 0 && validation == "") {
		return nil
	}
	problems := append(metavalidation.ValidateDryRun(field.NewPath("dryRun"), dryRun),
		metavalidation.ValidateFieldValidation(field.NewPath("fieldValidation"), validation)...)
	if len(problems) > 0 {
		return apierrors.NewInvalid(metav1.SchemeGroupVersion.WithKind(optionKinds[method]).GroupKind(), "", problems)
	}
	return nil
}

func (h *handler) routeResource(resource *registry.Resource) {
	collection := collectionPath(resource)
	if resource.Namespaced {
		h.route(groupPath(resource.GroupVersion)+"/"+resource.Plural, resource, verbs{http.MethodGet: h.listOrWatch})
	}
	ofCollection := verbs{http.MethodGet: h.listOrWatch, http.MethodPost: h.create}
	if resource.DeletesCollections() {
		ofCollection[http.MethodDelete] = h.deleteCollection
	}
	h.route(collection, resource, ofCollection)
	item, ofItem := collection+"/{name}", facet{kind: resource, read: h.registry.Get, update: h.registry.Update}.verbs()
	ofItem[http.MethodDelete] = h.delete
	h.route(item, resource, ofItem)
	if resource.HasStatus() {
		h.route(item+"/status", resource, facet{kind: resource, status: true, read: h.registry.Get, update: h.registry.Update}.verbs())
	}
	if resource.HasScale() {
		h.route(item+"/scale", resource, facet{kind: registry.Scale, read: h.registry.GetScale, update: h.registry.UpdateScale}.verbs())
	}
	for _, action := range resource.Actions {
		h.routeAction(resource, action)
	}
}

func collectionPath(resource *registry.Resource) string {
	if resource.Namespaced {
		return groupPath(resource.GroupVersion) + "/namespaces/{namespace}/" + resource.Plural
	}
	return groupPath(resource.GroupVersion) + "/" + resource.Plural
}

func groupPath(gv schema.GroupVersion) string {
	if gv.Group == "" {
		return "/api/" + gv.Version
	}
	return "/apis/" + gv.String()
}
