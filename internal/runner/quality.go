package runner

import "github.com/podstorm/podstorm/internal/journal"

// judgeQuality returns an observer of the history, and a function that then records the placements' quality.
func (c *cellRun) judgeQuality() (observe func(journal.Change), record func()) {
	return func(journal.Change) {}, func() {}
}
