package rest

import (
	"encoding/json"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/apiext"
)

func (h *handler) bindBatch(c call) error {
	_, body, err := c.readBody()
	if err != nil {
		return err
	}
	var batch apiext.BindingBatch
	if err := json.Unmarshal(body, &batch); err != nil {
		return apierrors.NewBadRequest("the body is not a batch of bindings in JSON: " + err.Error())
	}
	if len(batch.Items) > apiext.MaxBatch {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("%d bindings, and the limit is %d", len(batch.Items), apiext.MaxBatch))
	}
	bindings := make([]corev1.Binding, len(batch.Items))
	for i, item := range batch.Items {
		bindings[i].ObjectMeta = metav1.ObjectMeta{Namespace: item.Namespace, Name: item.Name, UID: item.UID, Annotations: item.Annotations}
		bindings[i].Target.Name = item.Node
	}
	refusals, err := h.registry.Bind(c.Context(), bindings, c.dryRun)
	if err != nil {
		return err
	}
	var result apiext.BatchResult
	for i, refusal := range refusals {
		if refusal != nil {
			result.Refused = append(result.Refused, apiext.Refusal{Index: i, Status: statusOf(refusal)})
		}
	}
	writeJSON(c.w, http.StatusOK, result)
	return nil
}
