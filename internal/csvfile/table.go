// Package csvfile reads a CSV file as people and spreadsheets save it, a row at a time.
package csvfile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/podstorm/podstorm/internal/textfile"
)

// MaxBytes is the size of the largest file.
const MaxBytes = 4 << 30

// Options say what a caller knows of a file.
type Options struct {
	// Known tells the name of a column from other text, and so finds the header and the separator.
	Known func(name string) bool
	// Decimal is '.' or ',', or 0 if the numbers must show which they use.
	Decimal byte
	// IfAmbiguous is the cure for a number such as 1,000.
	IfAmbiguous string
}

// Table is the rows under a header. Like a bufio.Scanner, it stops at its first problem, which Err returns.
type Table struct {
	// Header has the names of the columns, without padding.
	Header []string

	name    string
	options Options
	lines   *lines
	reader  *csv.Reader
	// skipped counts the lines above the header.
	skipped int
	cells   []string
	line    int
	// width is that of the first row.
	width    int
	marks    marks
	calendar calendar
	err      error
}

// New reads up to the header. Every error, here and later, starts with name.
func New(name string, source io.Reader, o Options) (*Table, error) {
	text, err := textfile.Stream(source, MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t := &Table{name: name, options: o, lines: &lines{source: text}}
	if err := t.readHeader(bufio.NewReaderSize(t.lines, headerWithin)); err != nil {
		return nil, err
	}
	return t, nil
}

// Next moves to the next row that holds anything. It passes over comments, and the header of a file joined to this one.
func (t *Table) Next() bool {
	for t.err == nil && t.read() {
		isComment := len(t.cells) < len(t.Header) && strings.HasPrefix(t.cells[0], "#")
		if filled := withoutEmptyEnd(t.cells); len(filled) > 0 && !isComment && !slices.Equal(filled, t.Header) {
			return t.checkWidth(len(filled))
		}
	}
	if t.err == nil {
		t.err = t.doubt()
	}
	return false
}

func (t *Table) read() bool {
	cells, err := t.reader.Read()
	syntax, isSyntax := errors.AsType[*csv.ParseError](err)
	switch {
	case errors.Is(err, io.EOF):
	case isSyntax:
		t.err = fmt.Errorf("%s:%d: a quote is misplaced or never closed: put the whole cell in quotes, and double those inside it", t.name, t.skipped+syntax.StartLine)
	case err != nil:
		t.err = fmt.Errorf("%s: after line %d: %w", t.name, t.line, err)
	default:
		line, _ := t.reader.FieldPos(0)
		t.cells, t.line, t.lines.inRow = cells, t.skipped+line, 0
		tidy(cells)
	}
	return err == nil
}

// checkWidth lets all rows end in a separator, but not one alone: its cells may have slipped.
func (t *Table) checkWidth(filled int) bool {
	if t.width == 0 {
		t.width = len(t.cells)
	}
	const cure = "give each row a cell for every column, and put quotes around a cell that holds"
	switch {
	case len(t.cells) < len(t.Header) || filled > len(t.Header):
		t.Refuse(-1, "the row has %d cells, and the header %d: %s %q", len(t.cells), len(t.Header), cure, t.reader.Comma)
	case len(t.cells) != t.width:
		t.Refuse(-1, "the row has %d cells, and those above it %d: %s %q", len(t.cells), t.width, cure, t.reader.Comma)
	}
	return t.err == nil
}

func tidy(cells []string) {
	for i, cell := range cells {
		if !utf8.ValidString(cell) {
			cell, _ = charmap.Windows1252.NewDecoder().String(cell) // Every byte has a meaning there.
		}
		cells[i] = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\x1a' })
	}
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// blanks are how programs write that they have no value.
var blanks = []string{"NA", "N/A", "#N/A", "NaN", "null", "None", "<none>", `\N`, "-"}

// Cell is a cell of this row, without padding.
func (t *Table) Cell(column int) string { return t.cells[column] }

// Text is Cell, but empty for a column below 0, and for words such as N/A.
func (t *Table) Text(column int) string {
	if column < 0 {
		return ""
	}
	cell := t.cells[column]
	if slices.ContainsFunc(blanks, func(blank string) bool { return strings.EqualFold(blank, cell) }) {
		return ""
	}
	return cell
}

// Line is where this row starts.
func (t *Table) Line() int { return t.line }

// Refuse ends the reading with a problem in a cell, or with a column below 0, in the whole row or header.
func (t *Table) Refuse(column int, format string, args ...any) {
	if t.err == nil {
		// A number that was taken the wrong way may be the real cause.
		t.err = errors.Join(t.problem(column, fmt.Sprintf(format, args...)), t.doubt())
	}
}

func (t *Table) problem(column int, text string) error {
	if column < 0 {
		return fmt.Errorf("%s:%d: %s", t.name, t.line, text)
	}
	return fmt.Errorf("%s:%d: column %.60q: %s", t.name, t.line, t.Header[column], text)
}

// Err is the first problem. What was read holds only if it is nil after Next has returned false.
func (t *Table) Err() error { return t.err }
