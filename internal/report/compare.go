package report

import (
	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/result"
)

func compareCommand() *cobra.Command { return &cobra.Command{Use: "compare"} }

func comparisonAnswers(*result.Folder, []result.Setting) []answer { return nil }
