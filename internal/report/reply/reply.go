// Package reply puts the answers into words, and has the commands that ask for one.
package reply

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
)

// To returns what the run was asked, and what it can tell unasked.
func To(f *result.Folder, settings []result.Setting) []block.Answer {
	answers := slices.Concat(comparisonAnswers(f, settings), capacityAnswers(f, settings), gateAnswers(f, settings))
	if f.Run.Comparison == nil && f.Run.Capacity == nil {
		answers = slices.Concat(answers, movingAnswers(settings), trafficAnswers(settings))
	}
	return append(answers, recommendAnswers(f, settings)...)
}

// OneFolder checks the arguments of a command that reads a result.
func OneFolder(cmd *cobra.Command, args []string) error {
	if len(args) != 1 {
		return fmt.Errorf("%s takes one result folder, and got %s", cmd.Name(), human.Plural(len(args), "argument"))
	}
	return nil
}
