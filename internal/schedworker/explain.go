package schedworker

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/explain"
	"github.com/podstorm/podstorm/internal/textfile"
)

const bareReplicas = "max"

type explainFlags struct {
	clusters, files                                 []string
	kubeconfig, config, namespace, output, replicas string
	live                                            bool
}

func explainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain (--cluster FILE | --kubeconfig FILE) -f PODS [--config FILE] [--replicas [N]] [-o json]",
		Short: "Say whether pods fit a cluster, and why; binds nothing",
		Long: "Judge each pod alone against all nodes, as kube-scheduler 1.34 would, and bind nothing.\n" +
			"Exits with 0 if all fit, 3 if one does not, and 2 for bad input.",
		Example: "  kubectl get nodes,pods,ns,svc,rc,rs,sts,pc,pdb,pv,pvc,sc,csinodes,csidrivers,csistoragecapacities,volumeattachments -A -o json > cluster.json\n" +
			"  schedworker explain --cluster cluster.json -f web.yaml\n" +
			"  schedworker explain --kubeconfig ~/.kube/config -f web.yaml --replicas 50",
		Args: f.takeArgs,

		DisableFlagsInUseLine: true,
		RunE:                  func(cmd *cobra.Command, _ []string) error { return printable(f.run(cmd)) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.clusters, "cluster", nil, "`FILE` with the output of kubectl get -o json or yaml, or - for stdin; can be repeated. Or one profile")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "kubeconfig `FILE` of a cluster to read")
	flags.StringArrayVarP(&f.files, "filename", "f", nil, "`FILE` of manifests, or - for stdin; can be repeated")
	flags.StringVarP(&f.namespace, "namespace", "n", "default", "`NAME` of the namespace for manifests that name none")
	flags.StringVar(&f.config, "config", "", "KubeSchedulerConfiguration `FILE`")
	flags.StringVarP(&f.output, "output", "o", "text", "`FORMAT`: text or json")
	flags.StringVar(&f.replicas, "replicas", "", "place `N` copies of each pod together, or with no number, as many as fit")
	flags.Lookup("replicas").NoOptDefVal = bareReplicas
	complete.Flag(cmd, "output", complete.OneOf("text", "json"))
	cobra.CheckErr(cmd.MarkFlagRequired("filename"))
	cmd.MarkFlagsOneRequired("cluster", "kubeconfig")
	return cmd
}

// takeArgs accepts --replicas 50, which the flag parser reads as a bare flag and an argument.
func (f *explainFlags) takeArgs(cmd *cobra.Command, args []string) error {
	if len(args) > 0 && f.replicas == bareReplicas {
		f.replicas, args = args[0], args[1:]
	}
	if len(args) > 0 {
		return fmt.Errorf("unexpected argument %q: give each file its own -f or --cluster", args[0])
	}
	if cmd.Flags().Changed("cluster") && cmd.Flags().Changed("kubeconfig") {
		return errors.New("--cluster and --kubeconfig both name a cluster: give one")
	}
	// The environment, which is read later, must not outrank the command line.
	f.live = cmd.Flags().Changed("kubeconfig")
	return nil
}

func (f *explainFlags) check() (copies int, err error) {
	files := slices.Concat(f.clusters, f.files)
	switch first := slices.Index(files, textfile.StandardInput); {
	case f.output != "text" && f.output != "json":
		return 0, fmt.Errorf("-o %q is no format: use text or json", f.output)
	case first >= 0 && slices.Contains(files[first+1:], textfile.StandardInput):
		return 0, errors.New("stdin can be read only once: give - to one flag, and files to the others")
	case slices.Contains(files, ""):
		return 0, errors.New("-f or --cluster is empty: name a file")
	case len(validation.IsDNS1123Label(f.namespace)) > 0:
		return 0, fmt.Errorf("-n %q is no namespace: use lower-case letters, digits and hyphens", f.namespace)
	case f.replicas == "":
		return 0, nil
	case f.replicas == bareReplicas:
		return explain.AsManyAsFit, nil
	}
	if copies, err = strconv.Atoi(f.replicas); err != nil || copies < 1 || copies > explain.MaxCopies {
		return 0, fmt.Errorf("--replicas %q: give a number from 1 to %d, or none for as many as fit", f.replicas, explain.MaxCopies)
	}
	return copies, nil
}

func (f *explainFlags) run(cmd *cobra.Command) error {
	question, err := f.question(cmd.Context(), cmd.InOrStdin())
	if err != nil {
		return err
	}
	answer, err := question.Answer(cmd.Context())
	if err != nil {
		return cli.WithCode(cli.BadInput, err)
	}
	for _, warning := range answer.Warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", explain.Printable(warning))
	}
	if err := f.write(cmd.OutOrStdout(), answer.Verdicts); err != nil {
		return err
	}
	misfits := 0
	for i := range answer.Verdicts {
		if !answer.Verdicts[i].Fits() {
			misfits++
		}
	}
	if misfits > 0 {
		return cli.WithCode(cli.No, fmt.Errorf("%d of %d did not fit", misfits, len(answer.Verdicts)))
	}
	return nil
}

func (f *explainFlags) write(out io.Writer, verdicts []explain.Verdict) error {
	if f.output == "text" {
		return explain.WriteText(out, verdicts)
	}
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(verdicts)
}

// printableError keeps the text that an error quotes from a file from driving the terminal.
type printableError struct{ error }

func printable(err error) error {
	if err == nil {
		return nil
	}
	return printableError{err}
}

func (e printableError) Unwrap() error { return e.error }

func (e printableError) Error() string {
	lines := strings.Split(e.error.Error(), "\n")
	for i := range lines {
		lines[i] = explain.Printable(lines[i])
	}
	return strings.Join(lines, "\n")
}
