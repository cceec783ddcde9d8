package loadgen

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/kubeconfig"
)

// target is the existing API server that the command line names, if it does.
type target struct {
	kubeconfig, context string
	// typed says that either flag was given, even as empty.
	typed bool
}

// bindTarget comes after cmd.Args is set.
func bindTarget(cmd *cobra.Command) *target {
	t := &target{}
	cmd.Flags().StringVar(&t.kubeconfig, "kubeconfig", "", "`file` that names an existing API server; never taken from the environment")
	cmd.Flags().StringVar(&t.context, "context", "", "`name` of a context in that file (default: its current one)")
	// Arguments are checked before variables fill the flags that are unchanged.
	cmd.Args = cobra.MatchAll(cmd.Args, func(cmd *cobra.Command, _ []string) error {
		for _, name := range []string{"kubeconfig", "context"} {
			flag := cmd.Flags().Lookup(name)
			t.typed, flag.Changed = t.typed || flag.Changed, true
		}
		return nil
	})
	return t
}

func (t *target) connect(ctx context.Context) (*foreign.Server, error) {
	access, err := kubeconfig.Load(t.kubeconfig, t.context)
	if err != nil {
		return nil, cli.WithCode(cli.BadInput, err)
	}
	return foreign.Connect(ctx, access)
}
