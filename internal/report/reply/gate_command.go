package reply

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/answers/gate"
	"github.com/podstorm/podstorm/internal/answers/metric"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/cli/complete"
	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/block"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// GateCommand is "report gate".
func GateCommand() *cobra.Command {
	var format string
	var required []string
	command := &cobra.Command{
		Use:   "gate DIR",
		Short: "Check a result against thresholds: exit 0 if all are met, 3 if one is missed, 4 if it cannot tell",
		Long:  gateHelp(),
		Example: `  report gate results/mine --require 'p99<50ms' --require 'unbound=0'
  report gate results/mine --require 'podsPerSecond>=1000 where nodes<=2000 and rate=max'`,
		Args: OneFolder,

		ValidArgsFunction: complete.Args(1, complete.Results),
		RunE: func(cmd *cobra.Command, args []string) error {
			write := map[string]func(io.Writer, gate.Result) error{"table": writeGate, "json": writeGateJSON}[format]
			if write == nil {
				return cli.WithCode(cli.BadInput, fmt.Errorf("--output %q is not a format: give table or json", format))
			}
			r, err := judgeFolder(args[0], required)
			if err != nil {
				return cli.WithCode(cli.BadInput, err)
			}
			if err := write(cmd.OutOrStdout(), r); err != nil || r.Verdict == gate.Pass {
				return err
			}
			return cli.WithCode(gateOutcomes[r.Verdict].ExitCode(), errors.New(map[gate.Verdict]string{
				gate.Fail: "a threshold was missed", gate.Inconclusive: "the gate is inconclusive"}[r.Verdict]))
		},
	}
	command.Flags().StringArrayVar(&required, "require", nil, "a `threshold` such as 'p99<50ms', besides the profile's; may be repeated")
	command.Flags().StringVarP(&format, "output", "o", "table", "table or json")
	complete.Flag(command, "output", complete.OneOf("table", "json"))
	return command
}

func figureNames() (names []string) {
	for _, m := range metric.All() {
		names = append(names, m.Name)
	}
	return names
}

func gateHelp() string {
	var help strings.Builder
	block.Paragraph(&help, "", "Check a result against its profile's thresholds and those of --require. Exit 0 if all are met, 3 if one is missed, and 4 if it cannot tell.")
	help.WriteString("\n")
	block.Paragraph(&help, "Figures: ", strings.Join(figureNames(), ", "))
	return help.String()
}

func judgeFolder(dir string, required []string) (gate.Result, error) {
	f, err := result.Open(dir)
	if err != nil {
		return gate.Result{}, err
	}
	thresholds, err := Thresholds(f, required)
	if err != nil {
		return gate.Result{}, err
	}
	if len(thresholds) == 0 {
		return gate.Result{}, fmt.Errorf("%s: its profile has no thresholds, so there is nothing to check; give one, such as --require 'p99<50ms'", dir)
	}
	settings, err := f.Settings()
	if err != nil {
		return gate.Result{}, err
	}
	return gate.Judge(f, settings, thresholds), nil
}

// Thresholds returns the profile's, then those required besides.
func Thresholds(f *result.Folder, required []string) (thresholds []gate.Threshold, err error) {
	parse := func(source string, texts []string) {
		for _, text := range texts {
			t, problem := gate.Parse(text)
			if problem != nil {
				err = errors.Join(err, fmt.Errorf("%s %w", source, problem))
			}
			thresholds = append(thresholds, t)
		}
	}
	parse(filepath.Join(f.Dir, "run.json")+": threshold", f.Run.Thresholds)
	parse("--require", required)
	return thresholds, err
}

func writeGate(w io.Writer, r gate.Result) error {
	var out strings.Builder
	block.WriteAnswers(&out, gateAnswer(r))
	_, err := io.WriteString(w, strings.TrimPrefix(out.String(), "\n"))
	return err
}

type checkDocument struct {
	Threshold string       `json:"threshold"`
	Metric    string       `json:"metric"`
	Unit      metric.Unit  `json:"unit"`
	Limit     float64      `json:"limit"`
	Value     *float64     `json:"value,omitempty"`
	Verdict   gate.Verdict `json:"verdict"`
	Why       string       `json:"why,omitempty"`
	Setting   *sweep.Point `json:"setting,omitempty"`
}

func writeGateJSON(w io.Writer, r gate.Result) error {
	doc := struct {
		Verdict gate.Verdict    `json:"verdict"`
		Checks  []checkDocument `json:"checks"`
		Faults  []string        `json:"faults"`
	}{Verdict: r.Verdict, Faults: []string{}}
	for _, c := range r.Checks {
		t := c.Threshold
		doc.Checks = append(doc.Checks, checkDocument{human.Clean(t.String()), t.Metric.Name, t.Metric.Unit, t.Limit, c.Value, c.Verdict, human.Clean(c.Why), c.Setting})
	}
	for _, fault := range r.Faults {
		doc.Faults = append(doc.Faults, human.Clean(fault))
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(doc)
}
