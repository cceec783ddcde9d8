package loadgen

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/importer/trace"
)

func importTraceCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "trace PODS.csv --out PROFILE",
		Short: "Make a profile that replays a CSV file of arrivals, lifetimes and requests",
		Example: `  loadgen import trace pods.csv --out mine.yaml
  loadgen import trace jobs.csv --column arrival=queued:ms --column memory=rss:Mi --speedup 60 --out jobs.yaml
  loadgen import trace openb_pod_list_default.csv --nodes-file openb_node_list_all_node.csv --preset alibaba-gpu --out gpu.yaml`,
		Args: cobra.ExactArgs(1),

		ValidArgsFunction: complete.Args(1, complete.AnyFile),
	}
	var o trace.Options
	flags, save := cmd.Flags(), bindImport(cmd)
	flags.StringVar(&o.Nodes, "nodes-file", "", "CSV `file` with a row for each node; without it, the cluster is made up")
	flags.StringVar(&o.Preset, "preset", "", "`name` of a public trace whose columns are known: "+strings.Join(trace.Presets(), ", "))
	flags.StringSliceVar(&o.Columns, "column", nil, "`FIELD=HEADER[:UNIT]` for a pod's arrival, lifetime, start, end, cpu, memory, storage, gpu, gpu-share or gpu-model")
	flags.StringSliceVar(&o.NodeColumns, "node-column", nil, "`FIELD=HEADER[:UNIT]` for a node's cpu, memory, storage, gpu, gpu-model or zone")
	flags.String("speedup", "", "`factor` by which arrivals and lifetimes are sped up (default: to a minute, or to 1,000 pods a second if that takes longer)")
	flags.String("decimal", "", "the numbers' decimal `mark`, point or comma, where they do not show it")
	complete.Flag(cmd, "preset", complete.OneOf(trace.Presets()...))
	complete.Flag(cmd, "decimal", complete.OneOf("point", "comma"))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		r := &flagReader{flags: flags}
		if speedup := readOne(r, "speedup", parseSpeedup); speedup != nil {
			o.Speedup = *speedup
		}
		if mark := readOne(r, "decimal", parseDecimalMark); mark != nil {
			o.Decimal = *mark
		}
		if r.problems != nil {
			return cli.WithCode(cli.BadInput, r.problems[0])
		}
		o.Pods, o.Scratch = args[0], filepath.Dir(flags.Lookup("out").Value.String())
		return save(func(out *importer.Output) (importer.Draft, error) {
			name, rows, err := out.Beside(".arrivals.csv")
			if err != nil {
				return importer.Draft{}, cli.WithCode(cli.BadInput, err)
			}
			return trace.Import(cmd.Context(), o, name, rows)
		})
	}
	return cmd
}

func parseSpeedup(text string) (float64, error) {
	factor, err := strconv.ParseFloat(strings.TrimSuffix(text, "x"), 64)
	if inRange := factor >= 1e-6 && factor <= 1e12; err != nil || !inRange {
		return 0, fmt.Errorf("%q is not a factor: give a number above 0 without thousands separators, such as 3600", text)
	}
	return factor, nil
}

func parseDecimalMark(text string) (byte, error) {
	switch strings.ToLower(text) {
	case "point", ".":
		return '.', nil
	case "comma", ",":
		return ',', nil
	}
	return 0, fmt.Errorf("%q is neither point nor comma", text)
}
