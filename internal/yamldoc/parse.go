package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// MaxBytes limits a file, and also the text of all files in a Report with their aliases written out.
const MaxBytes = 8 << 20

const (
	maxValues = 500_000
	maxDepth  = 100
)

// Parse returns the documents of a YAML or JSON file, without the empty ones.
// If it cannot, it reports why and returns false.
func (r *Report) Parse(file string, text []byte) (documents []Value, ok bool) {
	if r.mappings == nil {
		r.mappings, r.unreadable = map[*yaml.Node]*mapping{}, map[*yaml.Node]bool{}
	}
	r.files = append(r.files, file)
	decoder := yaml.NewDecoder(bytes.NewReader(text))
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

// size measures documents with their aliases written out, so that no later walk can run away.
type size struct{ values, bytes int }

func (s *size) add(node *yaml.Node, depth int) (culprit *yaml.Node, err error) {
	s.values++
	s.bytes += len(node.Value)
	switch {
	case s.values > maxValues || s.bytes > MaxBytes:
		return node, fmt.Errorf("too large: the limits are %d keys and values and %d MiB of text, counting an alias as all that it stands for", maxValues, MaxBytes>>20)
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

var (
	syntaxError   = regexp.MustCompile(`(?s)^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
	// Characters that look like indentation and are not.
	falseIndent = regexp.MustCompile(`(?m)^ *(\t|\x{a0})[\t \x{a0}]*[^\s#]`)
)

// addSyntaxError has only the library's words and line to go on: often the line where the enclosing block begins.
func (r *Report) addSyntaxError(file, text string, err error) {
	at, message := Position{file, 1, 1}, err.Error()
	if parts := syntaxError.FindStringSubmatch(message); parts != nil {
		line, _ := strconv.Atoi(parts[1])
		at.Line, message = max(line, 1), parts[2]
	}
	cure := "check the indentation, brackets and quotes from this line on, and quote any value with ': ' in it"
	isJSON := strings.HasPrefix(strings.TrimSpace(text), "{")
	if anchor := unknownAnchor.FindStringSubmatch(message); anchor != nil {
		at = positionOf(file, text, max(0, strings.Index(text, "*"+anchor[1])))
		cure = fmt.Sprintf("define &%s above this line, or quote the value", anchor[1])
	} else if offset := strings.IndexFunc(text, isControl); offset >= 0 {
		at, cure = positionOf(file, text, offset), "delete the invisible character here"
	} else if span := falseIndent.FindStringSubmatchIndex(text); span != nil && !isJSON {
		found := positionOf(file, text, span[2])
		cure = fmt.Sprintf("line %d is indented with %q, so use plain spaces there", found.Line, text[span[2]:span[3]])
	}
	r.add(at, fmt.Sprintf("not valid YAML (%s): %s", message, cure))
}

func isControl(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0x7f }

func positionOf(file, text string, offset int) Position {
	before := text[:offset]
	lineStart := strings.LastIndexByte(before, '\n') + 1
	return Position{file, strings.Count(before, "\n") + 1, len([]rune(before[lineStart:])) + 1}
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }
