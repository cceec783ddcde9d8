// Package importer turns what an import has made into a readable profile file, checks it and saves it.
package importer

import (
	"bytes"
	"reflect"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/report/human"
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

var sectionStart = regexp.MustCompile(`(?m)^\w+:$`)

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
	for _, section := range document.Content[0].Content {
		for _, entry := range section.Content {
			foldShort(entry)
		}
	}
	var body bytes.Buffer
	encoder := yaml.NewEncoder(&body)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return nil, err
	}
	if err := encoder.Close(); err != nil {
		return nil, err
	}
	header := comment("# ", d.Source)
	for _, note := range d.Notes {
		header += comment("# - ", note)
	}
	return append([]byte(header), sectionStart.ReplaceAll(body.Bytes(), []byte("\n$0"))...), nil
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
