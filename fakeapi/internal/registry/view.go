package registry

import (
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/podstorm/podstorm/fakeapi/internal/store"
)

// view shows stored objects as a kind that has the same fields under other
// numbers, none of them repeated.
type view struct{ toShown, toStored renumbering }

// renumbering has, for each field's number, its number in the other kind.
type renumbering [16]protowire.Number

// apply keeps the fields in the order of their numbers, so that equal objects have equal bytes.
func (numbers *renumbering) apply(message []byte) []byte {
	var fields [len(numbers)]struct {
		wireType protowire.Type
		value    []byte
	}
	out := make([]byte, 0, len(message))
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			break
		}
		if int(number) < len(numbers) && numbers[number] != 0 {
			field := &fields[numbers[number]]
			field.wireType, field.value = wireType, message[protowire.SizeTag(number):size]
		}
		message = message[size:]
	}
	for number, field := range fields {
		if field.value != nil {
			out = append(protowire.AppendTag(out, protowire.Number(number), field.wireType), field.value...)
		}
	}
	return out
}

// shown turns stored bytes into those of the resource's own kind.
func (r *Resource) shown(stored []byte) []byte {
	if r.view == nil || stored == nil {
		return stored
	}
	return r.view.toShown.apply(stored)
}

// storable makes an object of the resource's kind encode itself as the stored one.
func (r *Resource) storable(object Object) store.Object {
	if r.view == nil {
		return object
	}
	return renumbered{object, &r.view.toStored}
}

type renumbered struct {
	Object
	numbers *renumbering
}

func (r renumbered) Marshal() ([]byte, error) {
	data, err := r.Object.Marshal()
	return r.numbers.apply(data), err
}
