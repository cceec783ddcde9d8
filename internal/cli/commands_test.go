package cli_test

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/podstorm/podstorm/internal/apiserver"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/loadgen"
	"github.com/podstorm/podstorm/internal/report"
	"github.com/podstorm/podstorm/internal/schedworker"
)

var commands = map[string]func() *cobra.Command{
	"fakeapi": apiserver.Command, "loadgen": loadgen.Command, "report": report.Command, "schedworker": schedworker.Command,
}

func execute(t *testing.T, program string, args ...string) (string, cli.Code) {
	var stdout bytes.Buffer
	root := commands[program]()
	root.SetOut(&stdout)
	root.SetErr(t.Output())
	code := cli.Execute(t.Context(), root, args)
	return stdout.String(), code
}

func tree(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		all = append(all, tree(sub)...)
	}
	return all
}

var shellWord = regexp.MustCompile(`'[^']*'|"[^"]*"|<\(|[^\s)]+`)

// invocation returns the words of the Podstorm command in a line of shell, if it has one.
func invocation(line string) (words []string) {
	for _, word := range shellWord.FindAllString(line, -1) {
		switch {
		case words == nil && commands[word] == nil:
		case word == "|" || word == ">" || word == ">>":
			return words
		default:
			words = append(words, strings.Trim(word, `'"`))
		}
	}
	return words
}

// parse checks an invocation as far as can be done without running it, and returns its command.
func parse(words []string) (*cobra.Command, error) {
	cmd, args, err := commands[words[0]]().Find(words[1:])
	for _, check := range []func() error{
		func() error { return cmd.ParseFlags(args) },
		func() error { return cmd.ValidateArgs(cmd.Flags().Args()) },
		cmd.ValidateRequiredFlags, cmd.ValidateFlagGroups,
	} {
		if err == nil {
			err = check()
		}
	}
	return cmd, err
}

func TestEveryCommandShowsExamplesThatParse(t *testing.T) {
	for program, root := range commands {
		for _, cmd := range tree(root()) {
			path, shown := cmd.CommandPath(), false
			for line := range strings.Lines(cmd.Example) {
				words := invocation(line)
				if words == nil {
					continue
				}
				found, err := parse(words)
				if err != nil {
					t.Errorf("%s: example %q: %v", path, words, err)
				}
				shown = shown || strings.HasPrefix(found.CommandPath(), path)
			}
			help, code := execute(t, program, append(strings.Fields(path)[1:], "--help")...)
			if !shown || code != cli.OK || !strings.Contains(help, "Examples:\n"+cmd.Example) {
				t.Errorf("%s --help has no example of the command:\n%s", path, help)
			}
		}
	}
}

func TestAStaleExampleIsNoticed(t *testing.T) {
	for _, line := range []string{"loadgen run quick --node 5", "loadgen rnu quick", "report show a b | less", "schedworker --config a.yaml"} {
		if _, err := parse(invocation(line)); err == nil {
			t.Errorf("%s parses", line)
		}
	}
}

func TestEveryCommandHasAVersionAndScriptsForThreeShells(t *testing.T) {
	for program := range commands {
		if got, _ := execute(t, program, "--version"); got != program+" version "+cli.Version()+"\n" {
			t.Errorf("--version gives %q", got)
		}
		for _, shell := range []string{"bash", "zsh", "fish"} {
			if script, _ := execute(t, program, "completion", shell); !strings.Contains(script, "# "+shell+" completion") || !strings.Contains(script, program) {
				t.Errorf("%s completion %s gives %.80q", program, shell, script)
			}
		}
		if _, code := execute(t, program, "completion", "csh"); code != cli.BadInput {
			t.Errorf("%s completion csh ends with %d", program, code)
		}
	}
}

func TestCompletions(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"quota.yaml", "quota.txt", "mine/a.yml", "mine/.b.yml", "results/one/run.json", "results/old/two/run.json", "results/notes.txt"} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	// The last word tells the shell what to do besides.
	const files, noSpace, noFiles, folders = ":0", ":2", ":4", ":16"
	for line, want := range map[string][]string{
		"loadgen run qu":                           {"quick", "quota.yaml", files},
		"loadgen check mine/":                      {"mine/a.yml", files},
		"loadgen check min":                        {"mine/", noSpace},
		"loadgen check no/such/":                   {files},
		"loadgen run quick ":                       {noFiles},
		"loadgen run --pods ":                      {noFiles},
		"loadgen run --out ":                       {folders},
		"loadgen run --config ":                    {files},
		"loadgen run --etcd-ca ":                   {files},
		"loadgen run --resume results/on":          {"results/one", files},
		"loadgen run --scheduler ":                 {"schedworker", "kube-scheduler", noFiles},
		"loadgen compare --scheduler schedworker,": {"schedworker,kube-scheduler", noFiles},
		"loadgen agent --role f":                   {"fakeapi", noFiles},
		"loadgen import trace ":                    {files},
		"report show results/":                     {"results/old/", "results/one", files},
		"report compare results/one results/old/":  {"results/old/two", files},
		"report gate -o ":                          {"table", "json", noFiles},
		"report export --format j":                 {"junit", noFiles},
		"schedworker explain -o ":                  {"text", "json", noFiles},
		"schedworker explain -f ":                  {files},
		"fakeapi --profile aks":                    {"aks-pools", files},
		"fakeapi --data-dir ":                      {folders},
		"fakeapi completion ":                      {"bash", "zsh", "fish", noFiles},
	} {
		words := strings.Split(line, " ")
		got, _ := execute(t, words[0], append([]string{cobra.ShellCompNoDescRequestCmd}, words[1:]...)...)
		if !slices.Equal(strings.Fields(got), want) {
			t.Errorf("%q completes to %q, want %q", line, got, want)
		}
	}
}
