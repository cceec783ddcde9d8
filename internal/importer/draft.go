// Package importer turns what an import has made into a readable profile file, checks it and saves it.
package importer

import (
	"bytes"
	"errors"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

const lineWidth = 100

// Draft is the outcome of an import.
type Draft struct {
	// Profile's fields that are left at zero are not written, and so take their defaults,
	// except a pool's Nodes and MaxPods. Its templates and objects need their apiVersion and kind.
	Profile *profile.Profile
	// Source is a sentence that says where it came from.
	Source string
	// Notes are sentences about what was left out, changed or assumed.
	Notes []string
}

// Text is the profile as YAML, under a comment with its source and notes.
func (d Draft) Text() ([]byte, error) {
	complete, err := yamldoc.Marshal(d.Profile)
	if err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal(complete, &document); err != nil {
		return nil, err
	}
	dropUnset(document.Content[0], reflect.ValueOf(d.Profile))
	out := bytes.NewBufferString(comment("# ", d.Source))
	for _, note := range d.Notes {
		out.WriteString(comment("# - ", note))
	}
	for section := range slices.Chunk(document.Content[0].Content, 2) {
		for _, entry := range section[1].Content {
			foldShort(entry)
		}
		if isBlock(section[1]) {
			out.WriteByte('\n')
		}
		if err := writeField(out, "", section[0], section[1]); err != nil {
			return nil, err
		}
	}
	return out.Bytes(), nil
}

func isBlock(node *yaml.Node) bool { return len(node.Content) > 0 && node.Style != yaml.FlowStyle }

// writeField encodes a section, and each list in one, entry by entry: an encoder keeps all that it has
// been given, which for a large cluster is gigabytes. The keys of both are field names and need no quotes.
func writeField(out *bytes.Buffer, indent string, key, value *yaml.Node) error {
	if !isBlock(value) || indent != "" && value.Kind != yaml.SequenceNode {
		return writeEntry(out, indent, yaml.MappingNode, key, value)
	}
	out.WriteString(indent + key.Value + ":\n")
	indent += "  "
	if value.Kind == yaml.MappingNode {
		for field := range slices.Chunk(value.Content, 2) {
			if err := writeField(out, indent, field[0], field[1]); err != nil {
				return err
			}
		}
		return nil
	}
	for _, item := range value.Content {
		if err := writeEntry(out, indent, yaml.SequenceNode, item); err != nil {
			return err
		}
	}
	return nil
}

func writeEntry(out *bytes.Buffer, indent string, parent yaml.Kind, entry ...*yaml.Node) error {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(&yaml.Node{Kind: parent, Content: entry}), encoder.Close()); err != nil {
		return err
	}
	for line := range bytes.Lines(text.Bytes()) {
		out.WriteString(indent)
		out.Write(line)
	}
	return nil
}

// comment wraps text, in which nothing may end a line early: YAML has more line breaks than \n.
func comment(lead, text string) string {
	text = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
	lines := human.Wrap(text, func(line string) bool { return len(lead)+len(line) <= lineWidth })
	return lead + strings.Join(lines, "\n#"+strings.Repeat(" ", len(lead)-1)) + "\n"
}
