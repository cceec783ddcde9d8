package rest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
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
	if err := checkBatchSize(len(batch.Items), "bindings"); err != nil {
		return err
	}
	h.metrics.batches.Observe(float64(len(batch.Items)))
	bindings := make([]corev1.Binding, len(batch.Items))
	for i, item := range batch.Items {
		bindings[i].ObjectMeta = metav1.ObjectMeta{Namespace: item.Namespace, Name: item.Name, UID: item.UID, Annotations: item.Annotations}
		bindings[i].Target.Name = item.Node
	}
	return c.answerBatch(h.registry.Bind(c.Context(), bindings, batch.Check, c.dryRun))
}

func (h *handler) createEventBatch(c call) error {
	var batch eventsv1.EventList
	if err := c.readInto(&batch, "EventList"); err != nil {
		return err
	}
	if version := batch.APIVersion; version != "" && version != eventsv1.SchemeGroupVersion.String() {
		return apierrors.NewBadRequest(fmt.Sprintf("the body is of %s, and this URL takes %s", version, eventsv1.SchemeGroupVersion))
	}
	if err := checkBatchSize(len(batch.Items), "events"); err != nil {
		return err
	}
	h.metrics.batches.Observe(float64(len(batch.Items)))
	events := make([]registry.Arrival, len(batch.Items))
	for i := range batch.Items {
		events[i].Object = &batch.Items[i]
	}
	return c.answerBatch(h.registry.CreateAll(c.Context(), "", events, c.dryRun))
}

func checkBatchSize(size int, items string) error {
	if size > apiext.MaxBatch {
		return apierrors.NewRequestEntityTooLargeError(fmt.Sprintf("%d %s, and the limit is %d", size, items, apiext.MaxBatch))
	}
	return nil
}

func (c call) answerBatch(refusals []error, err error) error {
	if err != nil {
		return err
	}
	var result apiext.BatchResult
	for i, refusal := range refusals {
		if refusal == nil {
			continue
		}
		refused := apiext.Refusal{Index: i, Status: statusOf(refusal)}
		if conflict, ok := errors.AsType[*registry.BindingConflict](refusal); ok {
			refused.Cause, refused.Version = conflict.Cause, conflict.Version
		}
		result.Refused = append(result.Refused, refused)
	}
	writeJSON(c.w, http.StatusOK, result)
	return nil
}
