package rest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metavalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/apimachinery/pkg/util/validation/field"
	kjson "sigs.k8s.io/json"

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
		patched, err := operations.Apply(original)
		if err != nil {
			// Clients use the operation "test" as a precondition, and look for this code.
			return nil, statusError(http.StatusUnprocessableEntity, metav1.StatusReasonInvalid, "the patch does not fit the object: "+err.Error())
		}
		return patched, nil
	},
}

// repeatedFields finds what applying the patch would hide. A malformed patch is refused when it is applied.
func repeatedFields(patch []byte) strays {
	var anything any
	found, _ := kjson.UnmarshalStrict(patch, &anything, kjson.DisallowDuplicateFields)
	return found
}

func (f facet) patch(c call) error {
	mediaType, patch, err := c.readBody()
	if err != nil {
		return err
	}
	patchJSON := patchers[types.PatchType(mediaType)]
	if patchJSON == nil {
		return unsupportedMediaType(fmt.Sprintf("%s, %s, %s", types.JSONPatchType, types.MergePatchType, types.StrategicMergePatchType))
	}
	repeated := repeatedFields(patch)
	apply := func(current registry.Object) (registry.Object, error) {
		original, err := json.Marshal(current)
		if err != nil {
			return nil, err
		}
		patched, err := patchJSON(original, patch, current)
		if apierrors.IsInvalid(err) {
			return nil, err
		}
		if err != nil {
			return nil, apierrors.NewBadRequest("the patch cannot be applied: " + err.Error())
		}
		updated := f.kind.New()
		unknown, err := decode(jsonType, patched, updated, f.kind.Kind)
		if err == nil {
			err = c.validation.judge(slices.Concat(repeated, unknown), c.w.Header())
		}
		if err != nil {
			return nil, apierrors.NewInvalid(schema.GroupKind{}, "", field.ErrorList{field.Invalid(field.NewPath("patch"), field.OmitValueType{}, err.Error())})
		}
		if uid := updated.GetUID(); uid != "" && uid != current.GetUID() {
			return nil, apierrors.NewInvalid(f.kind.GroupKind(), c.Name, metavalidation.ValidateImmutableField(uid, current.GetUID(), field.NewPath("metadata", "uid")))
		}
		return updated, nil
	}
	return f.edit(c, apply)
}
