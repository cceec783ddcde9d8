package schedperf

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

const maxTemplateBytes = 256 << 10

// variables are what a template finds under its dot.
type variables map[string]any

// source is a file with one manifest, from which an op makes count objects.
type source struct {
	path  string
	text  []byte
	count int
	// program is nil for plain YAML.
	program *template.Template
	vars    variables
}

// readBeside reads the file that at names. Before upstream split its configuration
// into folders, paths started one level above it.
func (c *converter) readBeside(at yamldoc.Value) (path string, text []byte, err error) {
	if path = at.Text(); path == "" {
		return "", nil, refuse(at, "a file's path is missing here")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(c.file.path), path)
	}
	text, err = c.file.read(path, maxTemplateBytes)
	if errors.Is(err, fs.ErrNotExist) && !filepath.IsAbs(at.Text()) {
		above := filepath.Join(filepath.Dir(c.file.path), "..", at.Text())
		if text, err := c.file.read(above, maxTemplateBytes); !errors.Is(err, fs.ErrNotExist) {
			return above, text, err
		}
	}
	if err != nil {
		return "", nil, refuse(at, "%v (a relative path starts from the configuration's folder)", err)
	}
	return path, text, nil
}

// source loads the template that at names. If it names none, fallback is the manifest, unless that is empty.
func (c *converter) source(at yamldoc.Value, fallback string, count int, params templateParams) (*source, error) {
	s := &source{path: "default", text: []byte(fallback), count: count}
	if at.Text() == "" && fallback != "" {
		return s, nil
	}
	var err error
	if s.path, s.text, err = c.readBeside(at); err != nil || !bytes.Contains(s.text, []byte("{{")) {
		return s, err
	}
	if s.vars, err = c.variables(params); err != nil {
		return nil, err
	}
	if s.program, err = template.New(s.path).Funcs(functions).Parse(string(s.text)); err != nil {
		return nil, templateError(err)
	}
	if loop := firstLoop(s.program.Root); loop != nil {
		place, _ := s.program.ErrorContext(loop)
		return nil, fmt.Errorf("%s: the template actions range, template and block are not supported: write their text out", place)
	}
	return s, c.spendRenderings(at, count)
}

func templateError(err error) error { return errors.New(strings.TrimPrefix(err.Error(), "template: ")) }

// firstLoop finds an action that could keep a template busy without end.
func firstLoop(lists ...*parse.ListNode) (loop parse.Node) {
	for _, list := range slices.DeleteFunc(lists, func(list *parse.ListNode) bool { return list == nil }) {
		for _, node := range list.Nodes {
			switch node := node.(type) {
			case *parse.RangeNode, *parse.TemplateNode:
				loop = node
			case *parse.IfNode:
				loop = firstLoop(node.List, node.ElseList)
			case *parse.WithNode:
				loop = firstLoop(node.List, node.ElseList)
			}
			if loop != nil {
				return loop
			}
		}
	}
	return nil
}

func (s *source) render(index int) ([]byte, error) {
	if s.program == nil {
		return s.text, nil
	}
	s.vars["Index"], s.vars["Count"] = index, s.count
	var out bounded
	if err := s.program.Execute(&out, s.vars); errors.Is(err, errTooLong) {
		return nil, fmt.Errorf("%s: %w", s.path, errTooLong)
	} else if err != nil {
		return nil, templateError(err)
	}
	if before, _, found := bytes.Cut(out.text, []byte("<no value>")); found {
		return nil, fmt.Errorf("%s:%d: a variable has no value: give it under the op's templateParams", s.path, 1+bytes.Count(before, []byte("\n")))
	}
	return out.text, nil
}

// reader decodes a manifest, and reports its problems to it.
type reader[T any] func(manifest yamldoc.Value) T

// object returns the one of that index, and the manifest that it was read from.
func object[T any](s *source, index int, read reader[T]) (made T, manifest yamldoc.Value, err error) {
	text, err := s.render(index)
	if err != nil {
		return made, manifest, err
	}
	report := &yamldoc.Report{FoldCase: true}
	switch documents, ok := report.Parse(s.path, text); {
	case !ok:
	case len(documents) == 0:
		report.Flag(s.path).Problemf("is empty: give it a manifest")
	case len(documents) > 1:
		documents[1].Problemf("a second YAML document starts here: a template is one manifest")
	default:
		manifest = documents[0]
		made = read(manifest)
	}
	return made, manifest, report.Err()
}

// objects returns them all. Those of plain YAML are one object, repeated.
func objects[T any](s *source, read reader[T]) ([]T, error) {
	all := make([]T, s.count)
	for i := range all {
		if i > 0 && s.program == nil {
			all[i] = all[0]
			continue
		}
		var err error
		if all[i], _, err = object(s, i, read); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// manifest is the place of an object that has been read before.
func (s *source) manifest(index int) yamldoc.Value {
	_, at, _ := object(s, index, func(yamldoc.Value) bool { return true })
	return at
}

func (s *source) stem() string {
	return strings.TrimSuffix(filepath.Base(s.path), filepath.Ext(s.path))
}
