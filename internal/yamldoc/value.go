package yamldoc

import (
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Value is a place in a document. Stepping to a place that the document lacks
// gives a Value that does not exist, positioned at the nearest one that does.
type Value struct {
	report   *Report
	node     *yaml.Node
	position Position
	path     string
	// muted is set below an unreadable value.
	muted bool
	// whole is the type being decoded, in which a misplaced key may belong elsewhere.
	whole reflect.Type
}

// Exists says that the document has a value here, and that it is not null.
func (v Value) Exists() bool { return v.node != nil && !isNull(v.node) }

// Position is where a scalar starts, or else the key that leads here.
func (v Value) Position() Position { return v.position }

// Text is a scalar as written, and empty for anything else.
func (v Value) Text() string {
	if !v.Exists() || v.node.Kind != yaml.ScalarNode {
		return ""
	}
	return v.node.Value
}

// Readable is false if decoding failed at or above this value.
func (v Value) Readable() bool { return !v.muted && !v.report.unreadable[v.node] }

// Problemf reports a problem with this value, unless it could not be read in the first place.
func (v Value) Problemf(format string, args ...any) {
	if v.Readable() {
		v.problemAt(v.position, fmt.Sprintf(format, args...))
	}
}

func (v Value) problemAt(at Position, text string) {
	if v.path != "" {
		text = v.path + ": " + text
	}
	v.report.add(at, text)
}

// refuse reports that v cannot be read, and mutes the problems that would follow from that.
func (v Value) refuse(text string) {
	v.Problemf("%s", text)
	v.report.unreadable[v.node] = true
}

// Key steps into a mapping.
func (v Value) Key(key string) Value {
	step := "." + key
	if strings.ContainsAny(key, "./") {
		step = "[" + key + "]"
	}
	child := v.step(step)
	if v.is(yaml.MappingNode) {
		if e, found := v.mapping().byKey[key]; found {
			child.node, child.position = resolve(e.value), v.positionOf(e.key)
			if e.value.Kind == yaml.ScalarNode {
				child.position = v.positionOf(e.value)
			}
		}
	}
	return child
}

// Index steps into a list. A scalar counts as a list of itself, as in OneOrMore.
func (v Value) Index(i int) Value {
	if v.is(yaml.ScalarNode) && i == 0 {
		return v
	}
	child := v.step("[" + strconv.Itoa(i) + "]")
	if v.is(yaml.SequenceNode) && i >= 0 && i < len(v.node.Content) {
		item := v.node.Content[i]
		child.node, child.position = resolve(item), v.positionOf(item)
	}
	return child
}

// At follows a Kubernetes field path, such as spec.containers[0].resources.limits[nvidia.com/gpu].
func (v Value) At(path string) Value {
	for path != "" {
		var name string
		if inside, bracketed := strings.CutPrefix(path, "["); bracketed {
			name, path, _ = strings.Cut(inside, "]")
			if i, err := strconv.Atoi(name); err == nil && !v.is(yaml.MappingNode) {
				v = v.Index(i)
				continue
			}
		} else {
			path = strings.TrimPrefix(path, ".")
			end := strings.IndexAny(path+".", ".[")
			name, path = path[:end], path[end:]
		}
		v = v.Key(name)
	}
	return v
}

// Entries yields the keys and values of a mapping as written, then the merged ones.
func (v Value) Entries() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.is(yaml.MappingNode) {
			return
		}
		for _, key := range v.mapping().keys {
			if !yield(key, v.Key(key)) {
				return
			}
		}
	}
}

// IsList says that the document has a list here.
func (v Value) IsList() bool { return v.is(yaml.SequenceNode) }

// Items yields the entries of a list.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for i := 0; v.IsList() && i < len(v.node.Content); i++ {
			if !yield(v.Index(i)) {
				return
			}
		}
	}
}

func (v Value) step(step string) Value {
	child := Value{report: v.report, position: v.position, muted: !v.Readable(), whole: v.whole}
	if isFlag := v.position.Line == 0; !isFlag {
		child.path = strings.TrimPrefix(v.path+step, ".")
	}
	return child
}

func (v Value) is(kind yaml.Kind) bool { return v.node != nil && v.node.Kind == kind }

func (v Value) positionOf(node *yaml.Node) Position {
	return Position{v.position.File, node.Line, node.Column}
}
