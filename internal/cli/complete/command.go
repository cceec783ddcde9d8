// Package complete gives the commands their shell completion.
package complete

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var shells = []string{"bash", "zsh", "fish"}

// Install adds the completion command to a finished tree, and completes each
// flag whose help names its value as a file, a path or a folder.
func Install(root *cobra.Command) *cobra.Command {
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.AddCommand(command(root))
	markPaths(root)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Example = "  " + root.Name() + " help completion"
	}
	return root
}

func command(root *cobra.Command) *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the completion script for bash, zsh or fish",
		Long:  "Print the completion script for bash, zsh or fish. The one for bash needs the bash-completion package.",
		Example: fmt.Sprintf(`  source <(%[1]s completion bash)
  %[1]s completion zsh > "${fpath[1]}/_%[1]s"
  %[1]s completion fish > ~/.config/fish/completions/%[1]s.fish`, root.Name()),
		ValidArgs: shells,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 || cobra.OnlyValidArgs(cmd, args) != nil {
				return fmt.Errorf("completion takes one shell out of %s", strings.Join(shells, ", "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return Script(cmd.OutOrStdout(), root, args[0]) },
	}
}

// Script writes what makes a shell ask root for completions.
func Script(w io.Writer, root *cobra.Command, shell string) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(w, true)
	case "zsh":
		return root.GenZshCompletion(w)
	case "fish":
		return root.GenFishCompletion(w, true)
	}
	return fmt.Errorf("there is no completion for %q", shell)
}

func markPaths(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if _, chosen := cmd.GetFlagCompletionFunc(flag.Name); chosen {
			return
		}
		switch placeholder, _ := pflag.UnquoteUsage(flag); strings.TrimSuffix(strings.ToLower(placeholder), "s") {
		case "file", "path":
			Flag(cmd, flag.Name, AnyFile)
		case "folder":
			Flag(cmd, flag.Name, cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
		}
	})
	for _, sub := range cmd.Commands() {
		markPaths(sub)
	}
}
