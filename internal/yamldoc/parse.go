package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// MaxBytes limits a file, and also the text of all files in a Report with their aliases written out.
const MaxBytes = 8 << 20

const (
	maxValues     = 500_000
	maxSeparators = 2 * maxValues
	maxDepth      = 100
)

// Parse returns the documents of a YAML or JSON file, without the empty ones.
// If it cannot, it reports why and returns false.
func (r *Report) Parse(file string, text []byte) (documents []Value, ok bool) {
	if r.mappings == nil {
		r.mappings, r.unreadable = map[*yaml.Node]*mapping{}, map[*yaml.Node]bool{}
	}
	r.files = append(r.files, file)
	// The parser builds a whole document first, which for millions of values takes seconds and a gigabyte.
	if bytes.Count(text, []byte(","))+bytes.Count(text, []byte("\n")) > maxSeparators {
		r.add(Position{File: file}, fmt.Sprintf("too large: the limit is %d lines and commas", maxSeparators))
		return nil, false
	}
	decoder := yaml.NewDecoder(bytes.NewReader(withoutJSONOnlyEscapes(text)))
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents, true
		} else if err != nil {
			r.addSyntaxError(file, string(text), err)
			return nil, false
		}
		root := document.Content[0]
		if culprit, err := r.size.add(root, 0); err != nil {
			r.add(Position{file, culprit.Line, culprit.Column}, err.Error())
			return nil, false
		}
		if !isNull(root) {
			documents = append(documents, Value{report: r, node: resolve(root), position: Position{file, root.Line, root.Column}})
		}
	}
}

// CountAgain holds a further use of v to the size limits, as an alias would be.
// If that is too much, it reports so at user and returns false.
func (v Value) CountAgain(user Value) bool {
	_, err := v.report.size.add(v.node, 0)
	if err != nil {
		user.Problemf("%v", err)
	}
	return err == nil
}

// size measures documents with their aliases written out, so that no later walk can run away.
type size struct{ values, bytes int }

func (s *size) add(node *yaml.Node, depth int) (culprit *yaml.Node, err error) {
	s.values++
	s.bytes += len(node.Value)
	switch {
	case s.values > maxValues || s.bytes > MaxBytes:
		return node, fmt.Errorf("too large: the limits are %d keys and values and %d MiB of text, counting an alias or a reused manifest as all that it stands for", maxValues, MaxBytes>>20)
	case depth > maxDepth:
		return node, fmt.Errorf("nested more than %d deep: does an anchor contain its own alias?", maxDepth)
	case node.Kind == yaml.AliasNode:
		_, err := s.add(node.Alias, depth+1)
		return node, err
	}
	for _, child := range node.Content {
		if culprit, err := s.add(child, depth+1); err != nil {
			return culprit, err
		}
	}
	return nil, nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
