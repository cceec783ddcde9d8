// Package yamldoc reads YAML strictly into Go types with json tags. It finds
// all problems in one pass, and gives each a position and a cure.
package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxProblemsShown = 50

// Report collects the problems of files that are read together, and holds them
// to one size limit. The zero Report is ready to use.
type Report struct {
	// FoldCase takes a key that differs from a field's name only in case for that field, as encoding/json does.
	FoldCase bool

	problems []problem
	unshown  int
	files    []string
	size     size
	// unreadable nodes have had their problem: any other would only follow from it.
	unreadable map[*yaml.Node]bool
	mappings   map[*yaml.Node]*mapping
}

// Position is a place in a file, or with no line, the name of a flag or file.
type Position struct {
	File         string
	Line, Column int
}

func (p Position) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column)
}

type problem struct {
	Position
	text string
}

// Flag returns a value that stands for a setting given outside any file, so
// that its problems join the others under its name.
func (r *Report) Flag(name string) Value {
	return Value{report: r, position: Position{File: name}}
}

// Err lists the problems in file order, one to a line. It is nil if there are none.
func (r *Report) Err() error {
	if len(r.problems) == 0 {
		return nil
	}
	slices.SortStableFunc(r.problems, func(a, b problem) int {
		return cmp.Or(slices.Index(r.files, a.File)-slices.Index(r.files, b.File), a.Line-b.Line, a.Column-b.Column)
	})
	var lines []string
	for _, p := range r.problems {
		lines = append(lines, p.String()+": "+p.text)
	}
	if r.unshown > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", r.unshown))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (r *Report) add(at Position, text string) {
	switch p := (problem{at, text}); {
	case slices.Contains(r.problems, p):
	case len(r.problems) == maxProblemsShown:
		r.unshown++
	default:
		r.problems = append(r.problems, p)
	}
}

// full says that further problems are only counted, so their wording is not worth any effort.
func (r *Report) full() bool { return len(r.problems) == maxProblemsShown }
