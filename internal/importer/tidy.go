package importer

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/podstorm/podstorm/internal/profile"
)

// dropUnset removes from node, which is value as JSON has it, the fields that are zero. Going by the
// Go value keeps what only looks empty, such as a selector that matches everything or a priority of 0.
func dropUnset(node *yaml.Node, value reflect.Value) {
	if !value.IsValid() || value.Type().Implements(reflect.TypeFor[json.Marshaler]()) {
		return
	}
	switch value.Kind() {
	case reflect.Pointer, reflect.Interface:
		dropUnset(node, value.Elem())
	case reflect.Slice:
		for i, item := range node.Content {
			dropUnset(item, value.Index(i))
		}
	case reflect.Map:
		for pair := range slices.Chunk(node.Content, 2) {
			dropUnset(pair[1], value.MapIndex(reflect.ValueOf(pair[0].Value).Convert(value.Type().Key())))
		}
	case reflect.Struct:
		dropUnsetFields(node, value)
	}
}

func dropUnsetFields(node *yaml.Node, value reflect.Value) {
	for i := range value.NumField() {
		field, inner := value.Type().Field(i), value.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous && name == "" {
			dropUnset(node, inner)
			continue
		}
		at := indexOfKey(node, cmp.Or(name, field.Name))
		zeroCounts := value.Type() == reflect.TypeFor[profile.Pool]() && (name == "nodes" || name == "maxPods")
		if at < 0 || zeroCounts {
			continue
		}
		child := node.Content[at+1]
		dropUnset(child, inner)
		if emptied := inner.Kind() == reflect.Struct && child.Kind == yaml.MappingNode && len(child.Content) == 0; emptied || inner.IsZero() {
			node.Content = slices.Delete(node.Content, at, at+2)
		}
	}
}

func indexOfKey(mapping *yaml.Node, key string) int {
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// foldShort puts on one line each list of numbers, and each short list or mapping of scalars.
func foldShort(node *yaml.Node) {
	const room = lineWidth - 20
	width, flat, numbers := 0, true, node.Kind == yaml.SequenceNode
	for _, child := range node.Content {
		foldShort(child)
		width += len(child.Value) + len(", ")
		flat = flat && child.Kind == yaml.ScalarNode
		numbers = numbers && child.ShortTag() == "!!int"
	}
	if len(node.Content) > 0 && flat && (numbers || width <= room) {
		node.Style = yaml.FlowStyle
	}
}
