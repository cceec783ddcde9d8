// Command report presents the result folders that loadgen writes.
package main

import (
	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/report"
)

func main() {
	root := &cobra.Command{Use: "report", Short: "Show and plot the results of a Podstorm run"}
	root.AddCommand(report.ShowCommand(), report.RenderCommand())
	cli.Main(root)
}
