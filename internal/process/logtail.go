package process

import (
	"bytes"
	"slices"
	"strings"
)

const (
	tailLines     = 20
	tailLineBytes = 1000
)

// logTail keeps the end of a log. It may be read once the writer has finished.
type logTail struct {
	lines      []string
	unfinished []byte
	// crash is the line on which the Go runtime gave up. The stack traces that
	// follow would push it out of lines.
	crash string
}

func (t *logTail) Write(text []byte) (int, error) {
	for piece := range bytes.Lines(text) {
		piece, ended := bytes.CutSuffix(piece, []byte("\n"))
		room := tailLineBytes - len(t.unfinished)
		t.unfinished = append(t.unfinished, piece[:min(len(piece), room)]...)
		if ended {
			t.keep(string(t.unfinished))
			t.unfinished = t.unfinished[:0]
		}
	}
	return len(text), nil
}

func (t *logTail) keep(line string) {
	if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
		t.crash = line
	}
	t.lines = append(t.lines, line)
	t.lines = t.lines[max(0, len(t.lines)-tailLines):]
}

// quote returns the kept lines, indented, to follow an error message.
func (t *logTail) quote() string {
	lines := slices.Clone(t.lines)
	if t.crash != "" && !slices.Contains(lines, t.crash) {
		lines = slices.Insert(lines, 0, t.crash, "...")
	}
	if len(t.unfinished) > 0 {
		lines = append(lines, string(t.unfinished))
	}
	var quoted strings.Builder
	for _, line := range lines {
		quoted.WriteString("\n    " + line)
	}
	return quoted.String()
}
