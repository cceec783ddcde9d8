package yamldoc

import (
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// OneOrMore is a list of scalars whose brackets may be left out around a single one.
type OneOrMore[T any] []T

type oneOrMore interface{ acceptsOne() }

func (OneOrMore[T]) acceptsOne() {}

// Decode fills the value that into points to, and reports whatever does not
// fit its type. Fields that the document omits are left alone. A field of type
// Value is kept undecoded, for a caller who will learn its type later.
func (v Value) Decode(into any) {
	target := reflect.ValueOf(into).Elem()
	v.whole = target.Type()
	v.decode(target)
}

func (v Value) decode(target reflect.Value) {
	if v.node == nil {
		return
	}
	if isNull(v.node) {
		v.decodeNull(target.Type())
		return
	}
	if raw, keep := reflect.TypeAssert[*Value](target.Addr()); keep {
		*raw = v
		return
	}
	if v.decodeSelfDescribing(target) {
		return
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		v.decode(target.Elem())
	case reflect.Struct:
		v.decodeStruct(target)
	case reflect.Map:
		v.decodeMap(target)
	case reflect.Slice:
		v.decodeList(target)
	default:
		v.decodeScalar(target)
	}
}

// decodeNull takes null as an omitted field, as kubectl writes it, but a blank after "pods:" as an oversight.
func (v Value) decodeNull(t reflect.Type) {
	zero := reflect.Zero(t)
	_, isOneOrMore := reflect.TypeAssert[oneOrMore](zero)
	if v.node.Value == "" && (zero.CanInt() || zero.CanUint() || zero.CanFloat() || isOneOrMore || t == reflect.TypeFor[metav1.Duration]()) {
		v.refuse("has no value: give one, or remove the key")
	}
}

func (v Value) decodeStruct(target reflect.Value) {
	fields := fieldsOf(target.Type())
	if !v.expect(yaml.MappingNode, "keys and values, such as "+fields.example()) {
		return
	}
	for key, child := range v.Entries() {
		if _, known := fields.index[key]; !known {
			if key = v.unknownKey(key, target.Type()); key == "" {
				continue
			}
		}
		child.decode(target.FieldByIndex(fields.index[key]))
	}
}

// unknownKey reports key, unless FoldCase admits it. If it can tell which key was meant, it returns that
// and files the entry under it too, so that the slip causes no further problems.
func (v Value) unknownKey(key string, t reflect.Type) (meant string) {
	m := v.mapping()
	e, cure := m.byKey[key], ""
	if v.report.FoldCase {
		for _, name := range fieldsOf(t).names {
			if _, taken := m.byKey[name]; strings.EqualFold(name, key) && (!taken || m.byKey[name] == e) {
				m.byKey[name] = e
				return name
			}
		}
	}
	if !v.report.full() {
		meant, cure = cureForKey(key, t, v.whole)
	}
	v.problemAt(v.positionOf(e.key), fmt.Sprintf("unknown key %s: %s", quote(key), cure))
	if _, taken := m.byKey[meant]; taken || meant == "" {
		return ""
	}
	m.byKey[meant] = e
	return meant
}

func (v Value) decodeMap(target reflect.Value) {
	if !v.expect(yaml.MappingNode, "keys and values, written key: value") {
		return
	}
	t := target.Type()
	target.Set(reflect.MakeMap(t))
	for key, child := range v.Entries() {
		element := reflect.New(t.Elem()).Elem()
		if child.decodeElement(element); child.Readable() {
			target.SetMapIndex(reflect.ValueOf(key).Convert(t.Key()), element)
		}
	}
}

func (v Value) decodeList(target reflect.Value) {
	length := len(v.node.Content)
	if _, lenient := reflect.TypeAssert[oneOrMore](target); lenient && v.is(yaml.ScalarNode) {
		length = 1
	} else if !v.expect(yaml.SequenceNode, "a list, written [a, b] or with '- ' before each item") {
		return
	}
	target.Set(reflect.MakeSlice(target.Type(), length, length))
	for i := range length {
		v.Index(i).decodeElement(target.Index(i))
	}
}

// decodeElement refuses a null, which in a list or map cannot mean "omitted".
// A blank is the empty string, as in a label without a value.
func (v Value) decodeElement(target reflect.Value) {
	switch {
	case v.Exists():
		v.decode(target)
	case target.Kind() != reflect.String:
		v.refuse("has no value: give one, or remove the entry")
	case v.node.Value != "":
		v.refuse(fmt.Sprintf(`%s means no value in YAML: write %q for that text, or "" for none`, v.node.Value, v.node.Value))
	}
}

func (v Value) expect(kind yaml.Kind, wanted string) bool {
	if !v.is(kind) {
		v.refuseAs(wanted)
	}
	return v.is(kind)
}

func (v Value) refuseAs(wanted string) {
	found := quote(v.node.Value)
	if v.is(yaml.MappingNode) {
		found = "keys and values"
	} else if v.is(yaml.SequenceNode) {
		found = "a list"
	}
	v.refuse(fmt.Sprintf("found %s, but expected %s", found, wanted))
}

func quote(text string) string {
	const longest = 60
	if len(text) > longest {
		return fmt.Sprintf("%.*q...", longest, text)
	}
	return fmt.Sprintf("%q", text)
}
