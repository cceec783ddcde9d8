package yamldoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

func (v Value) appendJSON(out []byte) []byte {
	switch tag := v.node.ShortTag(); {
	case v.is(yaml.MappingNode):
		out = append(out, '{')
		for key, child := range v.Entries() {
			out = append(child.appendJSON(append(appendJSONString(out, key), ':')), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), '}')
	case v.is(yaml.SequenceNode):
		out = append(out, '[')
		for i := range v.node.Content {
			out = append(v.Index(i).appendJSON(out), ',')
		}
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case tag == "!!null":
		return append(out, "null"...)
	case (tag == "!!int" || tag == "!!float" || tag == "!!bool") && json.Valid([]byte(v.node.Value)):
		return append(out, v.node.Value...)
	}
	return appendJSONString(out, v.node.Value)
}

func appendJSONString(out []byte, text string) []byte {
	quoted, _ := json.Marshal(text) // A string always marshals.
	return append(out, quoted...)
}

var jsonEscape = regexp.MustCompile(`\\u[dD][89abAB]..\\u[dD][c-fC-F]..|\\.`)

// jsonAsYAML rewrites what the YAML parser refuses in valid JSON, and leaves any other text alone.
// Values that follow one another, as jq prints them, become documents.
func jsonAsYAML(text []byte) []byte {
	var out []byte
	for decoder, start := json.NewDecoder(bytes.NewReader(text)), 0; len(bytes.TrimSpace(text[start:])) > 0; start = int(decoder.InputOffset()) {
		var value json.RawMessage
		if decoder.Decode(&value) != nil || value[0] != '{' && value[0] != '[' {
			return text
		}
		if gap := text[start : int(decoder.InputOffset())-len(value)]; start == 0 {
			out = bytes.ReplaceAll(gap, []byte("\t"), []byte(" "))
		} else {
			lineEnds := max(1, bytes.Count(gap, []byte("\n")))
			out = append(append(out, bytes.Repeat([]byte("\n"), lineEnds)...), "--- "...)
		}
		out = append(out, withoutJSONOnlyEscapes(value)...)
	}
	return out
}

// withoutJSONOnlyEscapes spells out \/ and surrogate pairs.
func withoutJSONOnlyEscapes(text []byte) []byte {
	return jsonEscape.ReplaceAllFunc(text, func(escape []byte) []byte {
		var char string
		if jsonOnly := len(escape) > 2 || escape[1] == '/'; jsonOnly && json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &char) == nil {
			return []byte(char)
		}
		return escape
	})
}

// Marshal writes value as block YAML, by its json tags and in the order of its fields.
func Marshal(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	text = rawInJSONOnly.ReplaceAllFunc(text, func(char []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(char)[0]) })
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	toBlockStyle(&document)

	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	return out.Bytes(), nil
}

var (
	rawInJSONOnly = regexp.MustCompile(`[\x{7f}-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)
	// The encoder quotes these again if they would read as another type.
	safeUnquoted = regexp.MustCompile(`^\w[ -~]*$`)
	// kubectl follows YAML 1.1, which has more booleans than the encoder knows.
	oldBoolean = regexp.MustCompile(`^(?i:y|n|yes|no|on|off)$`)
)

func toBlockStyle(node *yaml.Node) {
	if node.Kind != yaml.ScalarNode || safeUnquoted.MatchString(node.Value) {
		node.Style = 0
	}
	for i, child := range node.Content {
		if isKey := node.Kind == yaml.MappingNode && i%2 == 0; isKey || !oldBoolean.MatchString(child.Value) {
			toBlockStyle(child)
		}
	}
	// A list of numbers may have thousands, and is easier to read on one line.
	if node.Kind == yaml.SequenceNode && !slices.ContainsFunc(node.Content, func(item *yaml.Node) bool { return item.Tag != "!!int" }) {
		node.Style = yaml.FlowStyle
	}
}
