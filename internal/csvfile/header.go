package csvfile

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// The header starts within this many bytes, and this many lines that hold anything.
const headerWithin, mostTitleLines = 64 << 10, 50

// Key is what is left of a column's name without case, spaces and punctuation.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '%' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// candidate is a line, split in one way.
type candidate struct {
	offset, linesAbove int
	separator          rune
	known, cells       int
}

func (t *Table) readHeader(in *bufio.Reader) error {
	start, err := in.Peek(headerWithin)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", t.name, err)
	}
	best := findHeader(start, t.options.Known)
	_, _ = in.Discard(best.offset) // That much has been peeked at.
	t.reader, t.skipped = newReader(in, best.separator), best.linesAbove
	if t.read() {
		t.Header = slices.Clone(withoutEmptyEnd(t.cells))
	}
	if t.err == nil && len(t.Header) == 0 {
		return fmt.Errorf("%s: is empty: give it a row with the names of the columns, and rows under that", t.name)
	}
	return t.err
}

// findHeader picks the line and the separator that give the most known names, and then the most cells.
// A spreadsheet's sep= line is one more title.
func findHeader(start []byte, isKnown func(string) bool) candidate {
	best, offset, number, tried := candidate{separator: ','}, 0, 0, 0
	for line := range bytes.Lines(start) {
		if len(bytes.Trim(line, ",;\t| \n")) > 0 {
			for _, separator := range ",;\t|" {
				c := candidate{offset: offset, linesAbove: number, separator: separator}
				if c.count(start[offset:], isKnown); c.known > best.known || c.known == best.known && c.cells > best.cells {
					best = c
				}
			}
			if tried++; tried > mostTitleLines {
				break
			}
		}
		offset, number = offset+len(line), number+1
	}
	return best
}

func (c *candidate) count(text []byte, isKnown func(string) bool) {
	cells, err := newReader(bytes.NewReader(text), c.separator).Read()
	if err != nil {
		return
	}
	tidy(cells)
	for _, cell := range cells {
		if cell != "" {
			if c.cells++; isKnown(cell) {
				c.known++
			}
		}
	}
}

func newReader(source io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(source)
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = separator, -1, true
	// It would swallow the tabs around an empty cell.
	reader.TrimLeadingSpace = separator != '\t'
	return reader
}

const longestRow = 1 << 20

var errLongRow = errors.New("a row is longer than 1 MiB: look for a quote that is never closed")

// lines turns CR and CRLF into LF, and keeps a row without an end from filling the memory.
type lines struct {
	source  io.Reader
	afterCR bool
	// inRow counts the bytes since a row last ended.
	inRow int
}

func (l *lines) Read(p []byte) (kept int, err error) {
	if l.inRow > longestRow+headerWithin {
		return 0, errLongRow
	}
	n, err := l.source.Read(p)
	for _, b := range p[:n] {
		isRest := b == '\n' && l.afterCR
		if l.afterCR = b == '\r'; l.afterCR {
			b = '\n'
		}
		if !isRest {
			p[kept] = b
			kept++
		}
	}
	l.inRow += kept
	return kept, err
}
