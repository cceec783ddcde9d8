package report

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/human"
	"github.com/podstorm/podstorm/internal/report/page"
	"github.com/podstorm/podstorm/internal/result"
)

func commands(f *result.Folder) []page.Item {
	typed := f.Run.Command
	if len(typed) == 0 {
		return nil
	}
	original := page.Item{Label: "The run was started as:", Text: human.CommandLine(typed)}
	_, path, err := f.Profile()
	sides := sidesOf(f).flags()
	if err != nil || len(typed) < 3 || f.Run.Comparison != nil && sides == nil {
		return []page.Item{original}
	}
	again := append(onSavedProfile(typed, filepath.Base(path)), sides...)
	label := "Run this in the result's folder. Its profile holds the seed, the manifests and the scheduler configurations."
	if len(f.Run.Binaries) > 0 {
		label += " Schedulers' binaries are not saved: they must be where they were."
	}
	if slices.ContainsFunc(again, namesService) {
		label += " Servers and credentials are not saved: give their files' paths as seen from there."
	}
	return []page.Item{{Label: label, Text: human.CommandLine(again)}, original}
}

// onSavedProfile rewrites a recorded command, which is a program, a subcommand, a profile and then flags.
// It drops those that name the scheduler's files: the profile has their effect, and their paths would lead nowhere from its folder.
func onSavedProfile(typed []string, profile string) []string {
	again, savedFlags := []string{typed[0], typed[1], profile}, []string{"--config"}
	if slices.Contains(typed, "--scheduler-binary") {
		savedFlags = append(savedFlags, "--scheduler-binary", "--scheduler")
	}
	for i := 3; i < len(typed); i++ {
		if slices.Contains(savedFlags, typed[i]) || isSideFlag(typed[i]) {
			i++
		} else if !strings.HasPrefix(typed[i], "--hold=") {
			again = append(again, typed[i])
		}
	}
	return again
}

func namesService(argument string) bool {
	return argument == "--kubeconfig" || strings.HasPrefix(argument, "--etcd") || strings.HasPrefix(argument, "--nats")
}

func facts(run result.Run) []page.Item {
	machine, memory := run.Machine, ""
	if machine.MemoryBytes > 0 {
		memory = human.Bytes(machine.MemoryBytes)
	}
	var resumed []string
	for _, at := range run.Resumed {
		resumed = append(resumed, at.UTC().Format(minuteInUTC))
	}
	all := []page.Item{
		item("Started", run.Started.UTC().Format(minuteInUTC)), item("Resumed", strings.Join(resumed, ", ")),
		item("Processor", human.Machine(machine)), item("Memory", memory),
		item("System", machine.OS+"/"+machine.Arch+" "+machine.Kernel), item("etcd's filesystem", machine.Filesystem),
		item("Podstorm", run.Versions.Podstorm), item("Go", run.Versions.Go), item("etcd", run.Versions.Etcd), item("NATS", run.Versions.NATS),
	}
	for _, binary := range run.Binaries {
		all = append(all, item("Scheduler", binary.Scheduler+" "+binary.Version+", SHA-256 "+binary.SHA256))
	}
	return slices.DeleteFunc(all, func(fact page.Item) bool { return fact.Text == "" })
}
