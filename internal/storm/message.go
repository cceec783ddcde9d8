package storm

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/podstorm/podstorm/fakeapi"
)

// Object is an API object of a built-in kind.
type Object interface {
	runtime.Object
	Size() int
	MarshalToSizedBuffer([]byte) (int, error)
	Unmarshal([]byte) error
}

// A message is an API version and a kind, then a slot and a protobuf for each
// object. Numbers are varints, and the rest has its length in front.

func appendHeader(message []byte, example Object) ([]byte, error) {
	kinds, _, err := scheme.Scheme.ObjectKinds(example)
	if err != nil {
		return nil, err
	}
	apiVersion, kind := kinds[0].ToAPIVersionAndKind()
	return protowire.AppendString(protowire.AppendString(message, apiVersion), kind), nil
}

func appendObject(message []byte, slot int, object Object) ([]byte, error) {
	size := object.Size()
	message = protowire.AppendVarint(protowire.AppendVarint(message, uint64(slot)), uint64(size))
	start := len(message)
	message = slices.Grow(message, size)[:start+size]
	_, err := object.MarshalToSizedBuffer(message[start:])
	return message, err
}

var errMalformed = errors.New("the message is cut short")

func decodeMessage(message []byte) ([]fakeapi.Arrival, error) {
	apiVersion, n := protowire.ConsumeString(message)
	kind, m := protowire.ConsumeString(message[max(n, 0):])
	if n < 0 || m < 0 {
		return nil, errMalformed
	}
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	var arrivals []fakeapi.Arrival
	for message = message[n+m:]; len(message) > 0; {
		slot, n := protowire.ConsumeVarint(message)
		data, m := protowire.ConsumeBytes(message[max(n, 0):])
		if n < 0 || m < 0 {
			return nil, errMalformed
		}
		object, err := decodeObject(gvk, data)
		if err != nil {
			return nil, err
		}
		arrivals, message = append(arrivals, fakeapi.Arrival{Slot: slot, Object: object}), message[n+m:]
	}
	return arrivals, nil
}

func decodeObject(gvk schema.GroupVersionKind, data []byte) (Object, error) {
	empty, err := scheme.Scheme.New(gvk)
	if err != nil {
		return nil, err
	}
	object, ok := empty.(Object)
	if !ok {
		return nil, errors.New(gvk.Kind + " has no protobuf form")
	}
	return object, object.Unmarshal(data)
}
