package loadgen

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/foreign"
)

func cleanCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "clean --kubeconfig FILE",
		Short:   "Remove what runs have left on an existing API server, also those that are still going",
		Example: "  loadgen clean --kubeconfig test-cluster.yaml --dry-run",
		Args:    cobra.NoArgs,
	}
	target := bindTarget(cmd)
	dryRun := cmd.Flags().Bool("dry-run", false, "say what would be removed, and remove nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := target.connect(cmd.Context())
		if err != nil {
			return err
		}
		removed, err := server.Clean(cmd.Context(), *dryRun)
		verb := "Removed"
		if *dryRun {
			verb = "Would remove"
		}
		switch out := cmd.OutOrStdout(); {
		case len(removed) > 0:
			fmt.Fprintf(out, "%s from %s:\n", verb, server)
			printRemoved(out, removed)
		case err == nil:
			fmt.Fprintf(out, "No run has left anything on %s\n", server)
		}
		return err
	}
	return cmd
}

func printRemoved(out io.Writer, removed foreign.Removed) {
	for _, run := range slices.Sorted(maps.Keys(removed)) {
		var counts []string
		for _, resource := range slices.Sorted(maps.Keys(removed[run])) {
			counts = append(counts, fmt.Sprintf("%s %d", resource, removed[run][resource]))
		}
		fmt.Fprintf(out, "  %s: %s\n", run, strings.Join(counts, ", "))
	}
}
