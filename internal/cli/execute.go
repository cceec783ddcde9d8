package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
)

// Main runs root as the whole process and exits with its code. The first signal
// cancels the command's context; a second one, unless a hangup, ends the process at once.
func Main(root *cobra.Command) {
	// A closed terminal sends several hangups, and takes the readers of our output with it. Neither
	// may cut a cleanup short. They are caught rather than ignored, which children would inherit.
	ending, survived := []os.Signal{os.Interrupt, syscall.SIGTERM}, []os.Signal{syscall.SIGPIPE}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		ending, survived = append(ending, syscall.SIGHUP), append(survived, syscall.SIGHUP)
	}
	signal.Notify(make(chan os.Signal, 1), survived...)
	ctx, stop := signal.NotifyContext(context.Background(), ending...)
	context.AfterFunc(ctx, stop)
	os.Exit(int(Execute(ctx, root, os.Args[1:])))
}

// Execute runs root with args, prints any error and returns the exit code.
func Execute(ctx context.Context, root *cobra.Command, args []string) Code {
	root.SilenceErrors, root.SilenceUsage = true, true
	root.Version = Version()
	root.SetArgs(args)
	// Cobra checks commands, flags and arguments before this hook, so an
	// error that comes without it having run is one of usage.
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(fillFlagsFromEnvironment(cmd.Flags()), cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		parsed = err == nil
		return err
	}

	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return OK
	}
	fmt.Fprintf(root.ErrOrStderr(), "%s: %v\n", root.Name(), err)
	switch {
	case !parsed:
		fmt.Fprintf(root.ErrOrStderr(), "Run '%s --help' for usage.\n", cmd.CommandPath())
		return BadInput
	case ctx.Err() != nil:
		return Interrupted
	}
	return codeOf(err)
}
