package report

import (
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/result"
)

// answer is what a run says to one question.
type answer struct {
	// Topic is a word or two, such as "Gate".
	Topic   string
	Outcome outcome
	// Headline is the answer in one sentence.
	Headline string
	// Notes give the evidence and the caveats, a paragraph each.
	Notes  []string
	Tables []table
	// Snippet is text to paste, such as a configuration.
	Snippet string
}

type outcome int

const (
	// finding is an answer that is neither good nor bad news.
	finding outcome = iota
	passed
	failed
	inconclusive
)

func (o outcome) exitCode() cli.Code {
	return [...]cli.Code{failed: cli.No, inconclusive: cli.Invalid}[o]
}

// answersOf returns what the run was asked, and what it can tell unasked.
func answersOf(f *result.Folder, settings []result.Setting) []answer {
	return slices.Concat(comparisonAnswers(f, settings), capacityAnswers(f, settings), gateAnswers(f, settings), recommendAnswers(f, settings))
}

func writeAnswers(out *strings.Builder, answers ...answer) {
	for _, a := range answers {
		out.WriteString("\n")
		paragraph(out, "", human.Clean(a.Topic+": "+a.Headline))
		for _, t := range a.Tables {
			t.write(out)
		}
		for _, note := range a.Notes {
			paragraph(out, "- ", human.Clean(note))
		}
		if a.Snippet != "" {
			out.WriteString("\n" + a.Snippet)
		}
	}
}
