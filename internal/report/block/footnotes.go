package block

import (
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/internal/human"
)

// Footnotes are numbered from 1.
type Footnotes []string

// Cite returns the number of a footnote, which rows with the same words share.
func (f *Footnotes) Cite(footnote string) int {
	footnote = human.Clean(footnote)
	if !slices.Contains(*f, footnote) {
		*f = append(*f, footnote)
	}
	return slices.Index(*f, footnote) + 1
}

// Notes returns each as a sentence behind its number.
func (f Footnotes) Notes() (notes []string) {
	for i, footnote := range f {
		notes = append(notes, fmt.Sprintf("[%d] %s", i+1, human.Sentence(footnote)))
	}
	return notes
}
