package loadgen

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/profile"
)

func listCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the built-in profiles",
		Example: "  loadgen list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			summaries, err := profile.BuiltIn()
			if err != nil {
				return err
			}
			table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
			for _, summary := range summaries {
				fmt.Fprintf(table, "%s\t%s\n", summary.Name, summary.Description)
			}
			return table.Flush()
		},
	}
}
