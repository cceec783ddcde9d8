package result

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"time"
)

func encodeJSON[T Run | Cell](value T) ([]byte, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return append(text, '\n'), err
}

// decodeJSON ignores unknown keys, which later versions may add.
func decodeJSON[T any](text []byte) (T, error) {
	var value T
	if len(bytes.TrimSpace(text)) == 0 {
		return value, errors.New("the file is empty")
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, locate(text, err)
	}
	return value, nil
}

// object is a JSON object whose values are not yet decoded.
type object map[string]json.RawMessage

// require fails if a key has no value, since a figure that is absent would read as zero.
func (o object) require(prefix string, keys ...string) error {
	for _, key := range keys {
		if value := string(o[key]); value == "" || value == "null" {
			return fmt.Errorf("%q is missing", prefix+key)
		}
	}
	return nil
}

// requireIn is require for the object under name, if there is one.
func (o object) requireIn(name string, keys ...string) error {
	if o[name] == nil {
		return nil
	}
	inner, err := decodeJSON[object](o[name])
	if err != nil || inner == nil {
		return err
	}
	return inner.require(name+".", keys...)
}

func requireRunKeys(text []byte) error {
	run, err := decodeJSON[object](text)
	return cmp.Or(err, run.require("", "profile", "seed", "planned"))
}

func requireCellKeys(text []byte) error {
	cell, err := decodeJSON[object](text)
	return cmp.Or(err,
		cell.require("", "valid", "saturated", "violations", "pods", "podsPerSecond", "seconds", "nodesSought"),
		cell.requireIn("pods", "offered", "bound", "unschedulable", "lost"),
		cell.requireIn("latencyMs", "p50", "p90", "p99", "p999", "max", "samples"))
}

// embedded drops the names of embedded structs, which are no part of a key.
var embedded = strings.NewReplacer("Point.", "", "Race.", "", "Contention.", "")

// locate rewords a decoding error around its line.
func locate(text []byte, err error) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:max(0, offset-1)], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if strings.HasPrefix(syntax.Error(), "unexpected end") {
			return fmt.Errorf("line %d: the file is cut short", line(syntax.Offset))
		}
		return fmt.Errorf("line %d: not JSON: %w", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if mismatch.Field == "" {
			return fmt.Errorf("line %d: expected a JSON object, found %s", line(mismatch.Offset), mismatch.Value)
		}
		return fmt.Errorf("line %d: %q must be %s, found %s", line(mismatch.Offset), embedded.Replace(mismatch.Field), inWords(mismatch.Type), mismatch.Value)
	}
	if date, ok := errors.AsType[*time.ParseError](err); ok {
		return fmt.Errorf("line %d: %q is not a time such as 2026-03-04T05:06:07Z", line(int64(bytes.Index(text, []byte(date.Value)))), date.Value)
	}
	return err
}

// inWords names the JSON that decodes into a type.
func inWords(t reflect.Type) string {
	switch value := reflect.Zero(t); {
	case t.Kind() == reflect.String, reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return "text in quotes"
	case value.CanInt(), value.CanUint():
		return "a whole number"
	case value.CanFloat():
		return "a number"
	case t.Kind() == reflect.Bool:
		return "true or false"
	case t.Kind() == reflect.Slice:
		return "a list"
	}
	return "an object"
}
