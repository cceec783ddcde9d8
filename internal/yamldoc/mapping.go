package yamldoc

import (
	"fmt"

	"go.yaml.in/yaml/v3"
)

// mapping is a YAML mapping with its merge keys applied.
type mapping struct {
	keys  []string
	byKey map[string]entry
}

type entry struct{ key, value *yaml.Node }

// mapping indexes v's node on first use, which is also when its keys are checked.
func (v Value) mapping() *mapping {
	if m := v.report.mappings[v.node]; m != nil {
		return m
	}
	m := &mapping{byKey: map[string]entry{}}
	v.report.mappings[v.node] = m

	var merges []*yaml.Node
	for i := 0; i+1 < len(v.node.Content); i += 2 {
		key, value := v.node.Content[i], v.node.Content[i+1]
		name := resolve(key).Value
		switch first, repeated := m.byKey[name]; {
		case resolve(key).Kind != yaml.ScalarNode:
			v.problemAt(v.positionOf(key), "a key must be plain text: if this is a {{ template }}, render the file first")
		case key.ShortTag() == "!!merge":
			merges = append(merges, value)
		case repeated && v.path == "" && (name == "apiVersion" || name == "kind"):
			v.problemAt(v.positionOf(key), fmt.Sprintf("key %q is already set on line %d: put a line of --- between manifests", name, first.key.Line))
		case repeated:
			v.problemAt(v.positionOf(key), fmt.Sprintf("key %q is already set on line %d: keep one", name, first.key.Line))
		default:
			m.add(name, entry{key, value})
		}
	}
	for _, source := range merges {
		v.merge(m, source)
	}
	return m
}

func (m *mapping) add(name string, e entry) {
	if _, present := m.byKey[name]; !present {
		m.keys = append(m.keys, name)
		m.byKey[name] = e
	}
}

func (v Value) merge(into *mapping, source *yaml.Node) {
	switch node := resolve(source); node.Kind {
	case yaml.SequenceNode:
		for _, item := range node.Content {
			v.merge(into, item)
		}
	case yaml.MappingNode:
		v.node = node
		from := v.mapping()
		for _, name := range from.keys {
			into.add(name, from.byKey[name])
		}
	default:
		v.problemAt(v.positionOf(source), "<< merges mappings: give it an alias of one, such as <<: *defaults")
	}
}
