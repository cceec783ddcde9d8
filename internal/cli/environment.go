package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spf13/viper"
)

const environmentPrefix = "PODSTORM"

// fillFlagsFromEnvironment gives each flag left off the command line the
// value of its variable: --data-dir reads PODSTORM_DATA_DIR.
func fillFlagsFromEnvironment(flags *pflag.FlagSet) error {
	dashes := strings.NewReplacer("-", "_")
	environment := viper.New()
	environment.SetEnvPrefix(environmentPrefix)
	environment.SetEnvKeyReplacer(dashes)
	environment.AutomaticEnv()

	var problems []error
	flags.VisitAll(func(flag *pflag.Flag) {
		builtIn := flag.Name == "help" || flag.Name == "version"
		if builtIn || flag.Changed || !environment.IsSet(flag.Name) {
			return
		}
		if err := flags.Set(flag.Name, environment.GetString(flag.Name)); err != nil {
			variable := environmentPrefix + "_" + strings.ToUpper(dashes.Replace(flag.Name))
			problems = append(problems, fmt.Errorf("%s: %w", variable, err))
		}
	})
	return errors.Join(problems...)
}
