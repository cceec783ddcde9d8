package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// Parse returns the documents of a YAML or JSON file, without the empty ones.
// If it cannot, it reports why and returns false.
func (r *Report) Parse(file string, text []byte) (documents []Value, ok bool) {
	if r.mappings == nil {
		r.mappings, r.unreadable = map[*yaml.Node]*mapping{}, map[*yaml.Node]bool{}
	}
	r.files = append(r.files, file)
	if separators(text) > maxSeparators {
		r.add(Position{File: file}, fmt.Sprintf("too large: the limit is %d lines, commas and brackets", maxSeparators))
		return nil, false
	}
	decoder := yaml.NewDecoder(bytes.NewReader(jsonAsYAML(text)))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, true
		} else if err != nil {
			r.addSyntaxError(file, string(text), err)
			return nil, false
		}
		root := document.Content[0]
		if culprit, err := r.size.add(root, 0, false); err != nil {
			r.add(Position{file, culprit.Line, culprit.Column}, err.Error())
			return nil, false
		}
		if !isNull(root) {
			documents = append(documents, Value{report: r, node: resolve(root), position: Position{file, root.Line, root.Column}})
		}
	}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
