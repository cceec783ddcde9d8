package rest

import (
	"encoding/json"
	"fmt"
	"net/http"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

// Without a limit, a JSON patch of a few copy operations can double an object until memory ends.
func init() { jsonpatch.AccumulatedCopySizeLimit = maxBodyBytes }

// patcher applies a patch to the JSON of an object.
type patcher func(original, patch []byte, object registry.Object) ([]byte, error)

var patchers = map[types.PatchType]patcher{
	types.StrategicMergePatchType: func(original, patch []byte, object registry.Object) ([]byte, error) {
		return strategicpatch.StrategicMergePatch(original, patch, object)
	},
	types.MergePatchType: func(original, patch []byte, _ registry.Object) ([]byte, error) {
		return jsonpatch.MergePatch(original, patch)
	},
	types.JSONPatchType: func(original, patch []byte, _ registry.Object) ([]byte, error) {
		operations, err := jsonpatch.DecodePatch(patch)
		if err != nil {
			return nil, err
		}
		return operations.Apply(original)
	},
}

func (h *handler) patch(status bool) func(call) error {
	return func(c call) error {
		mediaType, patch, err := c.readBody()
		if err != nil {
			return err
		}
		patchJSON := patchers[types.PatchType(mediaType)]
		if patchJSON == nil {
			return unsupportedMediaType(fmt.Sprintf("%s, %s, %s", types.JSONPatchType, types.MergePatchType, types.StrategicMergePatchType))
		}
		apply := func(current registry.Object) (registry.Object, error) {
			original, err := json.Marshal(current)
			if err != nil {
				return nil, err
			}
			patched, err := patchJSON(original, patch, current)
			if err != nil {
				return nil, apierrors.NewBadRequest("the patch cannot be applied: " + err.Error())
			}
			updated := c.Resource.New()
			return updated, decode(jsonType, patched, updated, c.Resource.Kind)
		}
		return c.answer(http.StatusOK)(h.registry.Update(c.Context(), c.Ref, registry.Edit{Apply: apply, Status: status, DryRun: c.dryRun}))
	}
}
