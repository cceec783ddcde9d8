package result

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

func encodeJSON[T Run | Cell](value T) ([]byte, error) {
	text, err := json.MarshalIndent(value, "", "  ")
	return append(text, '\n'), err
}

// decodeJSON ignores unknown keys, which later versions may add. Required
// keys must have a value, since a figure that is absent would read as zero.
func decodeJSON[T any](text []byte, required ...string) (T, error) {
	var value T
	if len(bytes.TrimSpace(text)) == 0 {
		return value, errors.New("the file is empty")
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, locate(text, err)
	}
	return value, requireKeys(text, required)
}

func requireKeys(text []byte, keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	var present map[string]json.RawMessage
	if err := json.Unmarshal(text, &present); err != nil {
		return locate(text, err)
	}
	for _, key := range keys {
		if value := string(present[key]); value == "" || value == "null" {
			return fmt.Errorf("%q is missing", key)
		}
	}
	return nil
}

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
		return fmt.Errorf("line %d: %q must be %s, found %s", line(mismatch.Offset), mismatch.Field, mismatch.Type, mismatch.Value)
	}
	return err
}
