package block

import (
	"github.com/podstorm/podstorm/internal/cli"
)

// Answer is what a run says to one question.
type Answer struct {
	// Topic is a word or two, such as "Gate".
	Topic   string
	Outcome Outcome
	// Headline is the answer in one sentence.
	Headline string
	// Notes give the evidence and the caveats, a paragraph each.
	Notes  []string
	Tables []Table
	// Snippet is text to paste, such as a configuration.
	Snippet string
}

// Outcome is how an answer turned out.
type Outcome int

// The outcomes.
const (
	// Finding is an answer that is neither good nor bad news.
	Finding Outcome = iota
	Passed
	Failed
	Inconclusive
)

// ExitCode ends a command that was asked for the answer.
func (o Outcome) ExitCode() cli.Code {
	return [...]cli.Code{Failed: cli.No, Inconclusive: cli.Invalid}[o]
}
