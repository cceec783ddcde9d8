package dump

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
)

const maxListDepth = 8

// splitter cuts JSON into objects without decoding them, and drops the
// indentation that is most of kubectl's output. Decoding checks the syntax within an object.
type splitter struct {
	in     *bufio.Reader
	reader *reader
	line   int // zero where lines are not the user's
	depth  int
	text   []byte // the object being read
}

func (r *reader) readJSON(in *bufio.Reader) error {
	s := &splitter{in: in, reader: r, line: 1}
	for {
		if _, err := s.peek(); errors.Is(err, io.EOF) {
			return nil
		}
		top := &list{reader: r}
		if err := cmp.Or(s.document(top), top.close()); errors.Is(err, io.EOF) {
			return s.errorf("the JSON stops short: save the dump again")
		} else if err != nil {
			return err
		}
	}
}

// document reads an object, a list or a bare array. The items of the latter two join items.
func (s *splitter) document(items *list) error {
	if next, _ := s.peek(); next == '[' {
		return s.array(items)
	}
	it, isList, err := s.object(items)
	if err != nil || isList {
		return err
	}
	return s.reader.add(it)
}

func (s *splitter) array(items *list) error {
	if s.depth++; s.depth > maxListDepth {
		return s.errorf("lists are nested more than %d deep", maxListDepth)
	}
	defer func() { s.depth-- }()
	return s.sequence('[', ']', func() error {
		inner := &list{reader: s.reader}
		it, isList, err := s.object(inner)
		switch {
		case err != nil:
			return err
		case isList:
			return inner.close()
		}
		return items.add(it)
	})
}

// object reads one object. If that turns out to be a list, its items go to items.
func (s *splitter) object(items *list) (it item, isList bool, err error) {
	if _, err := s.peek(); err != nil {
		return it, false, err
	}
	it.line, s.text = s.line, append(s.text[:0], '{')
	err = s.sequence('{', '}', func() error {
		key, err := s.value()
		if err == nil {
			err = s.expect(':')
		}
		if err != nil {
			return err
		}
		if next, _ := s.peek(); key == "items" && next == '[' {
			isList = true
			return s.array(items)
		}
		s.text = append(s.text, ':')
		value, err := s.value()
		switch s.text = append(s.text, ','); key {
		case "kind":
			it.kind, items.kind = value, value
		case "apiVersion":
			it.apiVersion, items.apiVersion = value, value
		}
		return err
	})
	it.text = bytes.Clone(append(bytes.TrimSuffix(s.text, []byte(",")), '}'))
	return it, isList, err
}

func (s *splitter) sequence(open, closing byte, element func() error) error {
	if err := s.expect(open); err != nil {
		return err
	}
	for first := true; ; first = false {
		if next, _ := s.peek(); next == closing {
			return s.expect(closing)
		}
		if !first {
			if err := s.expect(','); err != nil {
				return err
			}
		}
		if err := element(); err != nil {
			return err
		}
	}
}

// value copies one value to the text, and returns its content if it is a string.
func (s *splitter) value() (string, error) {
	if _, err := s.peek(); err != nil {
		return "", err
	}
	start, scan := len(s.text), valueScan{}
	for !scan.ended {
		if _, err := s.in.Peek(1); err != nil {
			return "", err
		}
		window, _ := s.in.Peek(s.in.Buffered())
		var used int
		s.text, used = scan.copy(s.text, window)
		if s.skip(window[:used]); len(s.text) > maxObjectBytes {
			return "", s.errorf("%w", errObjectTooLarge)
		}
	}
	if value := s.text[start:]; len(value) >= 2 && value[0] == '"' {
		return string(value[1 : len(value)-1]), nil
	}
	return "", nil
}

// valueScan finds the end of a value across the windows of a buffer.
type valueScan struct {
	depth                  int
	quoted, escaped, ended bool
}

func (v *valueScan) copy(text, window []byte) (_ []byte, used int) {
	for i, b := range window {
		switch {
		case v.quoted:
			v.quoted, v.escaped = v.escaped || b != '"', !v.escaped && b == '\\'
			v.ended = !v.quoted && v.depth == 0
		case v.depth == 0 && (b <= ' ' || b == ',' || b == '}' || b == ']'):
			v.ended = true
			return text, i
		case b <= ' ' && text[len(text)-1] <= ' ':
			continue
		case b == '"':
			v.quoted = true
		case b == '{' || b == '[':
			v.depth++
		case b == '}' || b == ']':
			v.depth--
			v.ended = v.depth == 0
		}
		if text = append(text, b); v.ended {
			return text, i + 1
		}
	}
	return text, len(window)
}

// peek returns the next byte that is not white space.
func (s *splitter) peek() (byte, error) {
	const byteOrderMark = "\ufeff" // at the start of each of several joined files
	for {
		next, err := s.in.Peek(len(byteOrderMark))
		switch {
		case len(next) == 0:
			return 0, err
		case string(next) == byteOrderMark:
			s.skip(next)
		case next[0] <= ' ':
			s.skip(next[:1])
		default:
			return next[0], nil
		}
	}
}

func (s *splitter) skip(buffered []byte) {
	if s.line > 0 {
		s.line += bytes.Count(buffered, []byte("\n"))
	}
	_, _ = s.in.Discard(len(buffered)) // cannot fail for what is buffered
}

func (s *splitter) expect(wanted byte) error {
	next, err := s.peek()
	if err != nil {
		return err
	}
	if next != wanted {
		return s.errorf("found %q where %q belongs: keep only the output of kubectl get in the file", next, wanted)
	}
	s.skip([]byte{next})
	return nil
}

func (s *splitter) errorf(format string, args ...any) error {
	return item{line: s.line}.errorf("%w", fmt.Errorf(format, args...))
}
