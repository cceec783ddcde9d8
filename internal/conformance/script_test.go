package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	fakeName = "fakeapi"
	realName = "kube-apiserver"
)

// step is one request or command, with the indented lines that follow it.
type step struct {
	place string
	// verb is an HTTP method, "kubectl", "more", "set" or "forget".
	verb, rest string
	// codes has each server's status or exit code. Without it, a slip in the
	// script would pass as two equal refusals.
	codes map[string]int
	body  string

	header             http.Header
	verbatim, protobuf bool
	lines              int
	only, until        string
	has                []string
	saves              map[string]string
	show               string
	marks              []mark
}

// mark names a deliberate difference, and what it excuses: the lines that match, or,
// if the pattern has a group, only that group's text.
type mark struct {
	name  string
	lines *regexp.Regexp
}

func parse(file, text string) ([]*step, error) {
	var steps []*step
	for i, line := range strings.Split(text, "\n") {
		place := fmt.Sprintf("%s:%d", file, i+1)
		inner, indented := strings.CutPrefix(line, "  ")
		var err error
		switch {
		case line == "" || line[0] == '#':
		case !indented:
			s := &step{place: place, header: http.Header{}, saves: map[string]string{}}
			steps, err = append(steps, s), s.readHead(line)
		case len(steps) == 0:
			err = errors.New("an indented line needs a step above it")
		case strings.HasPrefix(inner, "> "):
			err = steps[len(steps)-1].readOption(inner[2:])
		default:
			steps[len(steps)-1].body += inner + "\n"
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", place, err)
		}
	}
	return steps, nil
}

var head = regexp.MustCompile(`^(?:(\d+)(?:/(\d+))? ([A-Z]+|kubectl)|(more|set|forget)) (.+)$`)

func (s *step) readHead(line string) error {
	m := head.FindStringSubmatch(line)
	if m == nil {
		return errors.New(`write "CODE METHOD PATH", "CODE kubectl ARGUMENTS", "more LINES", "set NAME VALUE" or "forget history"`)
	}
	s.verb, s.rest = m[3]+m[4], m[5]
	if s.verb == "more" {
		return s.readOption("lines " + s.rest)
	}
	onReal, _ := strconv.Atoi(m[1])
	onFake, _ := strconv.Atoi(cmp.Or(m[2], m[1]))
	s.codes = map[string]int{realName: onReal, fakeName: onFake}
	return nil
}

func (s *step) readOption(line string) (err error) {
	option, value, _ := strings.Cut(line, " ")
	first, rest, _ := strings.Cut(value, " ")
	switch option {
	case "header":
		s.header.Set(strings.TrimSuffix(first, ":"), rest)
	case "verbatim":
		s.verbatim = true
	case "protobuf":
		s.protobuf = true
	case "lines":
		s.lines, err = strconv.Atoi(value)
	case "only":
		if s.only = value; !slices.Contains([]string{fakeName, realName}, value) {
			err = fmt.Errorf("the servers are %s and %s", fakeName, realName)
		}
	case "until":
		s.until = value
	case "has":
		s.has = append(s.has, value)
	case "save":
		s.saves[first] = rest
	case "show":
		s.show = value
	case "differs":
		m := mark{name: first}
		m.lines, err = regexp.Compile(rest)
		s.marks = append(s.marks, m)
	default:
		err = fmt.Errorf("no option is called %q: doc.go lists them", option)
	}
	return err
}

func (s *step) String() string { return fmt.Sprintf("%s: %s %s", s.place, s.verb, s.rest) }
