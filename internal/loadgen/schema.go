package loadgen

import (
	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/profile"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of profiles, for an editor",
		Long: "Print the JSON Schema of profiles. An editor with a YAML language server uses it in a profile that starts with\n" +
			"  # yaml-language-server: $schema=profile.schema.json\n" +
			"It knows keys, types and fixed words. For ranges and names, use loadgen check.",
		Example: "  loadgen schema > profile.schema.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			text, err := profile.Schema()
			if err == nil {
				_, err = cmd.OutOrStdout().Write(text)
			}
			return err
		},
	}
}
