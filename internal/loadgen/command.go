// Package loadgen is the loadgen command and its subcommands.
package loadgen

import (
	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli/complete"
)

// Command returns the loadgen command.
func Command() *cobra.Command {
	root := &cobra.Command{
		Use:   "loadgen",
		Short: "Storm a synthetic Kubernetes cluster with pods and measure its scheduler",
		Example: `  loadgen run quick
  loadgen list
  loadgen check my-profile.yaml`,
	}
	root.AddCommand(runCommand(), compareCommand(), capacityCommand(), importCommand(), agentCommand(), healthCommand(), listCommand(), checkCommand(), schemaCommand(), cleanCommand())
	return complete.Install(root)
}
