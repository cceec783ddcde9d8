package rest

import (
	"net/http"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

func (h *handler) routeAction(resource *registry.Resource, action registry.Action) {
	post := verbs{http.MethodPost: h.act(action)}
	h.route(collectionPath(resource)+"/{name}/"+action.Name, resource, post)
	if action.Plural != "" {
		// Nothing is below it, so kubectl apply never finds an earlier one, and creates.
		h.route(groupPath(resource.GroupVersion)+"/namespaces/{namespace}/"+action.Plural, resource, post)
	}
}

func (h *handler) act(action registry.Action) func(call) error {
	return func(c call) error {
		body := action.New()
		if err := c.readInto(body, action.Kind); err != nil {
			return err
		}
		switch {
		case c.Name != "" && body.GetName() != c.Name:
			return apierrors.NewBadRequest("name in URL does not match name in " + action.Kind + " object")
		case body.GetName() == "":
			return apierrors.NewBadRequest("metadata.name of a " + action.Kind + " must be the name of the " + c.Resource.Kind)
		}
		if err := registry.PlaceIn(c.Ref, body); err != nil {
			return err
		}
		// It would replace the pod's own record, and spoil the next kubectl apply of the pod.
		_, applied := body.GetAnnotations()[corev1.LastAppliedConfigAnnotation]
		delete(body.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
		ctx := c.Context()
		if isKubeScheduler(c.UserAgent()) {
			ctx = registry.Unhurried(ctx)
		}
		if err := action.Do(ctx, h.registry, body, c.dryRun); err != nil {
			return err
		}
		if applied {
			// kubectl apply fails on a Status, even one of success.
			writeJSON(c.w, http.StatusCreated, body)
		} else {
			writeJSON(c.w, http.StatusCreated, metav1.Status{TypeMeta: statusType, Status: metav1.StatusSuccess, Code: http.StatusCreated})
		}
		return nil
	}
}

// isKubeScheduler holds for every build of it, whatever its file is called. It binds each pod on a goroutine of its own.
func isKubeScheduler(userAgent string) bool {
	return strings.Contains(userAgent, " kubernetes/") && strings.HasSuffix(userAgent, "/scheduler")
}
