package conformance

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/jsonpath"
)

// patience bounds a step. Only a failing one waits that long.
const patience = 30 * time.Second

// answer is what a server or kubectl gave, before it is normalised.
type answer struct {
	code int
	// notes are the headers that clients act on, or kubectl's standard error.
	notes []string
	// parts are the body, the events of a watch, or the lines that kubectl printed.
	parts   []string
	printed bool
}

func (a answer) text() string {
	return strings.Join(a.notes, "\n") + "\n" + strings.Join(a.parts, "\n")
}

// source is a response or a command under way.
type source interface {
	// read takes so many parts, or with 0 all that remain.
	read(parts int) (answer, error)
}

// player plays one topic against one server.
type player struct {
	*server
	variables map[string]string
	// open is the last source that was read only in part.
	open source
}

// outcome is a step's answer in the form that is compared, and what was wrong with it on its own.
type outcome struct {
	lines []string
	err   error
}

func (s *server) play(ctx context.Context, namespace string, steps []*step) []outcome {
	ctx, stop := context.WithCancel(ctx)
	defer s.commands.Wait()
	defer stop()
	p := player{server: s, variables: map[string]string{"NS": namespace, "MEBIBYTE": strings.Repeat("x", 1<<20)}}
	outcomes := make([]outcome, len(steps))
	for i, st := range steps {
		switch {
		case st.verb == "set":
			name, value, _ := strings.Cut(st.rest, " ")
			p.variables[name] = p.expand(value)
		case st.verb == "forget":
			outcomes[i].err = s.forget(ctx)
		case st.only == "" || st.only == s.name:
			outcomes[i].lines, outcomes[i].err = p.take(ctx, st)
		}
	}
	return outcomes
}

func (p *player) take(ctx context.Context, s *step) ([]string, error) {
	var got answer
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, patience, true, func(context.Context) (_ bool, err error) {
		got, err = p.ask(ctx, s)
		return strings.Contains(got.text(), p.expand(s.until)), err
	})
	problems := []error{err}
	if want := s.codes[p.name]; got.code != want {
		problems = append(problems, fmt.Errorf("got code %d, want %d", got.code, want))
	}
	for _, want := range s.has {
		if want = p.expand(want); !strings.Contains(got.text(), want) {
			problems = append(problems, fmt.Errorf("the answer lacks %s", want))
		}
	}
	for name, template := range s.saves {
		p.variables[name], err = extract(template, got)
		problems = append(problems, err)
	}
	if s.show != "" {
		shown, err := extract(s.show, got)
		got.parts, problems = strings.Split(shown, "\n"), append(problems, err)
	}
	if err = errors.Join(problems...); err != nil {
		err = fmt.Errorf("%s: %w, in %.400s", p.name, err, strings.ReplaceAll(got.text(), "\n", " "))
	}
	return normalise(got, p.started), err
}

func (p *player) ask(ctx context.Context, s *step) (_ answer, err error) {
	var from source
	switch s.verb {
	case "more":
		if from = p.open; from == nil {
			err = errors.New(`"more" needs an earlier step with "> lines"`)
		}
	case "kubectl":
		from, err = p.run(ctx, s)
	default:
		from, err = p.send(ctx, s)
	}
	if err != nil {
		return answer{}, err
	}
	if s.lines > 0 {
		p.open = from
	}
	got, err := from.read(s.lines)
	if s.verb == "more" && !got.printed {
		got.code, got.notes = 0, nil
	}
	return got, err
}

var variable = regexp.MustCompile(`\$[A-Z][A-Z0-9_]*`)

func (p *player) expand(text string) string {
	return variable.ReplaceAllStringFunc(text, func(name string) string {
		if value, known := p.variables[name[1:]]; known {
			return value
		}
		return name
	})
}

// extract fills a JSONPath template from the last part of an answer.
func extract(template string, from answer) (string, error) {
	if len(from.parts) == 0 {
		return "", errors.New("the answer is empty")
	}
	var document any
	path := jsonpath.New(template).AllowMissingKeys(true)
	if err := errors.Join(path.Parse(template), json.Unmarshal([]byte(from.parts[len(from.parts)-1]), &document)); err != nil {
		return "", err
	}
	var out bytes.Buffer
	if err := path.Execute(&out, document); err != nil || out.Len() > 0 {
		return out.String(), err
	}
	return "", fmt.Errorf("%s finds nothing", template)
}
