package loadgen

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// placeFlags say where a run's roles are. A result keeps no credentials, so they must be given again.
var placeFlags = []string{"etcd", "nats", "agents", "kubeconfig"}

// loadUnfinished opens a result that this command may go on with.
func loadUnfinished(dir string, cmd *cobra.Command, args []string) (*result.Folder, *profile.Profile, error) {
	folder, err := result.Open(dir)
	if err != nil {
		return nil, nil, cli.WithCode(cli.BadInput, err)
	}
	if err := checkSameRun(folder, cmd, args); err != nil {
		return nil, nil, cli.WithCode(cli.BadInput, err)
	}
	_, path, err := folder.Profile()
	if err != nil {
		return nil, nil, cli.WithCode(cli.BadInput, err)
	}
	p, err := loadChecked(path, func() (profile.Overrides, error) { return profile.Overrides{}, nil })
	return folder, p, err
}

// checkSameRun lets the first command be typed again with --resume, and refuses what would change the run.
func checkSameRun(folder *result.Folder, cmd *cobra.Command, args []string) error {
	run, flags := folder.Run, cmd.Flags()
	if run.Comparison != nil || run.Capacity != nil {
		return fmt.Errorf("--resume finishes a sweep, and %s is a comparison or a capacity search: run its command again", folder.Dir)
	}
	var problems []error
	if len(args) == 1 && args[0] != run.Profile && !slices.Contains(run.Command, args[0]) {
		problems = append(problems, fmt.Errorf("%s is a run of %q, not of %q: leave out the profile", folder.Dir, run.Profile, args[0]))
	}
	if out := flags.Lookup("out").Value.String(); out != "" && filepath.Clean(out) != filepath.Clean(folder.Dir) {
		problems = append(problems, errors.New("--resume adds to its own folder: leave out --out"))
	}
	overrides := &cobra.Command{}
	bindOverrides(overrides)
	now := invocation(cmd, nil)
	overrides.Flags().VisitAll(func(flag *pflag.Flag) {
		if given := valueIn(now, flag.Name); given != "" && given != valueIn(run.Command, flag.Name) {
			problems = append(problems, fmt.Errorf("--%s would change the sweep in %s: leave it out, or start a new run", flag.Name, folder.Dir))
		}
	})
	for _, name := range placeFlags {
		switch before, given := valueIn(run.Command, name), valueIn(now, name); {
		case before != "" && given == "":
			problems = append(problems, fmt.Errorf("%s ran with --%s %s: give it again", folder.Dir, name, before))
		case before == "" && given != "":
			problems = append(problems, fmt.Errorf("%s ran without --%s: leave it out, and its variable", folder.Dir, name))
		}
	}
	return errors.Join(problems...)
}

// valueIn returns a flag's value in an invocation, or nothing.
func valueIn(words []string, name string) string {
	for i, word := range words {
		if value, joined := strings.CutPrefix(word, "--"+name+"="); joined {
			return value
		}
		if word == "--"+name && i+1 < len(words) {
			return words[i+1]
		}
	}
	return ""
}
