package report

import (
	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/result"
)

func gateCommand() *cobra.Command { return &cobra.Command{Use: "gate"} }

func gateAnswers(*result.Folder, []result.Setting) []answer { return nil }
