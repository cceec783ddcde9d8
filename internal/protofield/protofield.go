// Package protofield reads single fields of a Kubernetes object from its
// protobuf, at a small part of the cost of decoding it.
package protofield

import (
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// Path is the field numbers that lead from a message to one of its fields.
type Path []protowire.Number

// In returns the Path in T of a dotted JSON path, such as "spec.nodeName". It
// panics if T has no such field: paths are constants of the program.
func In[T any](jsonPath string) Path {
	var path Path
	t := reflect.TypeFor[T]()
	for name := range strings.SplitSeq(jsonPath, ".") {
		field, number := numberedField(t, name)
		if number == 0 {
			panic(fmt.Sprintf("protofield: %v has no field %q", t, name))
		}
		path = append(path, number)
		for t = field.Type; t.Kind() == reflect.Pointer; {
			t = t.Elem()
		}
	}
	return path
}

func numberedField(t reflect.Type, jsonName string) (reflect.StructField, protowire.Number) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if tag := strings.Split(field.Tag.Get("protobuf"), ","); name == jsonName && len(tag) > 1 {
			number, _ := strconv.Atoi(tag[1])
			return field, protowire.Number(number)
		}
	}
	return reflect.StructField{}, 0
}

// Bytes returns the string, message or encoded number at p, or nil if it is absent.
func (p Path) Bytes(message []byte) []byte {
	for _, number := range p {
		message, _, _ = next(message, number)
	}
	return message
}

// Bool returns the boolean at p.
func (p Path) Bool(message []byte) bool {
	value := p.Bytes(message)
	return len(value) > 0 && value[0] != 0
}

// Each yields the elements of the repeated field at p.
func (p Path) Each(message []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		last := len(p) - 1
		for rest := p[:last].Bytes(message); ; {
			element, after, found := next(rest, p[last])
			if !found || !yield(element) {
				return
			}
			rest = after
		}
	}
}

// Lookup returns the value for key in the map at p.
func (p Path) Lookup(message []byte, key string) (value []byte, found bool) {
	const keyField, valueField = 1, 2
	for entry := range p.Each(message) {
		if entryKey, _, _ := next(entry, keyField); string(entryKey) == key {
			value, _, _ = next(entry, valueField)
			return value, true
		}
	}
	return nil, false
}

// next finds the first field with number. Malformed input has no fields.
func next(message []byte, number protowire.Number) (value, rest []byte, found bool) {
	for len(message) > 0 {
		fieldNumber, wireType, tagSize := protowire.ConsumeTag(message)
		if tagSize < 0 {
			break
		}
		message = message[tagSize:]
		size := protowire.ConsumeFieldValue(fieldNumber, wireType, message)
		if size < 0 {
			break
		}
		value, message = message[:size], message[size:]
		if fieldNumber == number {
			if wireType == protowire.BytesType {
				value, _ = protowire.ConsumeBytes(value)
			}
			return value, message, true
		}
	}
	return nil, nil, false
}
