package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"html/template"
	"regexp"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/plots"
	"github.com/podstorm/podstorm/internal/report/human"
	"github.com/podstorm/podstorm/internal/result"
)

//go:embed page.html
var pageSource string

type page struct {
	summary
	Figures []plots.Figure
	Facts   []fact
	Command string
}

type fact struct{ Name, Value string }

func renderPage(run result.Run, s summary, figures []plots.Figure) ([]byte, error) {
	layout, err := template.New(pageFile).Funcs(template.FuncMap{"dataURL": dataURL}).Parse(pageSource)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = layout.Execute(&out, page{s, figures, facts(run), commandLine(run.Command)})
	return out.Bytes(), err
}

func dataURL(svg []byte) template.URL {
	return template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(svg))
}

func facts(run result.Run) []fact {
	machine, memory := run.Machine, ""
	if machine.MemoryBytes > 0 {
		memory = human.Bytes(machine.MemoryBytes)
	}
	all := []fact{
		{"Processor", human.Machine(machine)}, {"Memory", memory},
		{"System", machine.OS + "/" + machine.Arch + " " + machine.Kernel}, {"etcd's filesystem", machine.Filesystem},
		{"Podstorm", run.Versions.Podstorm}, {"Go", run.Versions.Go}, {"etcd", run.Versions.Etcd}, {"NATS", run.Versions.NATS},
	}
	for i := range all {
		all[i].Value = human.Clean(all[i].Value)
	}
	return slices.DeleteFunc(all, func(f fact) bool { return f.Value == "" })
}

var plainArgument = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// commandLine quotes arguments so that the line can be pasted into a shell.
func commandLine(arguments []string) string {
	quoted := slices.Clone(arguments)
	for i, argument := range arguments {
		if !plainArgument.MatchString(argument) {
			quoted[i] = "'" + strings.ReplaceAll(argument, "'", `'\''`) + "'"
		}
	}
	return human.Clean(strings.Join(quoted, " "))
}
