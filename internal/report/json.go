package report

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// document's lists are never null, so that scripts can iterate over them.
type document struct {
	result.Run
	Cells    []result.Cell `json:"cells"`
	Missing  []sweep.Point `json:"missing"`
	Problems []string      `json:"problems"`
}

// unescapedControl matches the control characters that JSON allows in a string.
var unescapedControl = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

// WriteJSON writes the run and each of its intact cells, valid or not, uncombined.
func WriteJSON(w io.Writer, f *result.Folder) error {
	doc := document{Run: f.Run, Cells: append([]result.Cell{}, f.Cells...), Missing: append([]sweep.Point{}, f.Missing...), Problems: []string{}}
	for _, problem := range f.Problems {
		doc.Problems = append(doc.Problems, problem.Error())
	}
	text, err := json.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	escape := func(control string) string { return fmt.Sprintf(`\u%04x`, []rune(control)[0]) }
	_, err = fmt.Fprintln(w, unescapedControl.ReplaceAllStringFunc(string(text), escape))
	return err
}
