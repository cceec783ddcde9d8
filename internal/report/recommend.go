package report

import (
	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/result"
)

func recommendCommand() *cobra.Command { return &cobra.Command{Use: "recommend"} }

func recommendAnswers(*result.Folder, []result.Setting) []answer { return nil }
