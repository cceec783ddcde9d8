package rest

import (
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/podstorm/podstorm/internal/apiext"
)

func (h *handler) removeBatch(c call) error {
	_, body, err := c.readBody()
	if err != nil {
		return err
	}
	var batch apiext.RemovalBatch
	if err := json.Unmarshal(body, &batch); err != nil {
		return apierrors.NewBadRequest("the body is not a batch of removals in JSON: " + err.Error())
	}
	if err := checkBatchSize(len(batch.Items), "removals"); err != nil {
		return err
	}
	return c.answerBatch(nil, h.registry.RemovePods(c.Context(), batch.Items, c.dryRun))
}
