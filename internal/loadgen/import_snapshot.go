package loadgen

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/importer"
	"github.com/podstorm/podstorm/internal/importer/snapshot"
	"github.com/podstorm/podstorm/internal/kubeconfig"
)

func importSnapshotCommand() *cobra.Command {
	var options snapshot.Options
	cmd := &cobra.Command{
		Use:   "snapshot (FILE... | --kubeconfig FILE [--context NAME]) --out PROFILE [--anonymize]",
		Short: "Make a profile from a cluster: its nodes, its pods, and a storm of their like",
		Long: "Make a profile from the output of kubectl get -o json or -o yaml (- is stdin), or from a cluster, which is only read.\n" +
			"It keeps what scheduling reads, and no environment values, commands or secrets.",
		Example: "  kubectl get nodes,pods,ns,svc,rc,rs,sts,pc,pdb,pv,pvc,sc,csinodes,csidrivers,csistoragecapacities,volumeattachments -A -o json > cluster.json\n" +
			"  loadgen import snapshot cluster.json --out mine.yaml\n" +
			"  loadgen import snapshot --kubeconfig ~/.kube/config --out shareable.yaml --anonymize",
		Args: cobra.ArbitraryArgs,

		DisableFlagsInUseLine: true,
		ValidArgsFunction:     complete.AnyFile,
	}
	cmd.Flags().BoolVar(&options.Anonymize, "anonymize", false, "replace names, images and labels, each the same way wherever it appears")
	server, save := bindTarget(cmd), bindImport(cmd)
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		if server.typed == (len(files) > 0) {
			return cli.WithCode(cli.BadInput, errors.New("give either files with the output of kubectl get, or --kubeconfig"))
		}
		return save(func(*importer.Output) (importer.Draft, error) {
			if !server.typed {
				draft, err := snapshot.FromFiles(cmd.Context(), files, cmd.InOrStdin(), options)
				return draft, cli.WithCode(cli.BadInput, err)
			}
			access, err := kubeconfig.Load(server.kubeconfig, server.context)
			if err != nil {
				return importer.Draft{}, cli.WithCode(cli.BadInput, err)
			}
			return snapshot.FromServer(cmd.Context(), access.REST, options)
		})
	}
	return cmd
}
