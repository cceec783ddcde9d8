package profile

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// binaries settles which programs the scheduler axis can name. It comes before that axis.
func (l *loader) binaries(written map[string]string) {
	l.Scheduler.Binaries = map[string]string{}
	if l.overrides.Binaries != nil {
		l.binariesFromFlag(l.overrides.Binaries)
		return
	}
	for name, path := range written {
		at := l.root.At("scheduler.binaries").Key(name)
		if checkSafeName(at, name); name == sweep.Schedworker {
			at.Problemf("that is Podstorm's own scheduler: choose another name")
		}
		l.Scheduler.Binaries[name] = programAt(at, path)
	}
}

func (l *loader) commands(written map[string][]string) {
	l.Scheduler.Commands = written
	for name, words := range written {
		at := l.root.At("scheduler.commands").Key(name)
		checkSafeName(at, name)
		switch _, isBinary := l.Scheduler.Binaries[name]; {
		case isBinary || name == sweep.Schedworker || name == sweep.KubeScheduler:
			at.Problemf("another scheduler has this name: choose a new one")
		case len(words) == 0:
			at.Problemf("give the program and its arguments, such as [./mine, --kubeconfig, $(KUBECONFIG)]")
		case l.Load.Warmup == 0:
			at.Problemf("only a pod's verdict shows that this scheduler has started, which must not count as latency: set load.warmup to 1 or more")
		default:
			words[0] = programAt(at, words[0])
		}
	}
}

// What a command's arguments can ask for, besides $(KUBECONFIG).
const (
	ConfigPlaceholder     = "$(CONFIG)"
	PercentagePlaceholder = "$(PERCENTAGE)"
)

// Mentions says whether a command has the placeholder.
func Mentions(command []string, placeholder string) bool {
	return slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, placeholder) })
}

// checkCommands refuses what would make a command's figures misleading. It comes after the sweep.
func (l *loader) checkCommands() {
	for _, name := range l.Sweep.Schedulers {
		at, words := l.root.At("scheduler.commands").Key(name), l.Scheduler.Commands[name]
		if words == nil || l.report.Err() != nil {
			continue
		}
		configured := Mentions(words, ConfigPlaceholder)
		if !configured && len(l.Scheduler.Configs) > 0 {
			at.Problemf("the configurations would not reach it: add %s to its arguments", ConfigPlaceholder)
		}
		if !configured && !Mentions(words, PercentagePlaceholder) && slices.ContainsFunc(l.Sweep.Percentages, func(p int) bool { return p != 0 }) {
			at.Problemf("the percentages would not reach it: add %s or %s to its arguments", ConfigPlaceholder, PercentagePlaceholder)
		}
		// The API server, not the scheduler, gives a gated pod its verdict.
		gated, all := 0, 0
		for _, workload := range l.Workloads {
			if all += workload.Weight; len(l.Templates[workload.Template].Spec.SchedulingGates) > 0 {
				gated += workload.Weight
			}
		}
		if gated > 0 && l.Load.Warmup < all {
			at.Problemf("the warm-up may hold only gated pods, which do not show that it has started: set load.warmup to %d or more", all)
		}
	}
}

// programAt leaves a bare name to PATH, and takes a relative path from the profile's folder.
func programAt(at yamldoc.Value, path string) string {
	if strings.Contains(path, "/") && !filepath.IsAbs(path) {
		return absolute(filepath.Join(filepath.Dir(at.Position().File), path))
	}
	return path
}

// binariesFromFlag puts each binary in kube-scheduler's place on the axis, or makes them the axis if it has none.
func (l *loader) binariesFromFlag(paths []string) {
	var names []string
	for i, path := range paths {
		name := cmp.Or(safeName(filepath.Base(path)), sweep.KubeScheduler)
		if _, taken := l.Scheduler.Binaries[name]; taken || name == sweep.Schedworker {
			name = fmt.Sprintf("%.50s-%d", name, i+1)
		}
		if strings.Contains(path, "/") {
			path = absolute(path)
		}
		l.Scheduler.Binaries[name], names = path, append(names, name)
	}
	axis := l.schedulers()
	if i := slices.Index(axis, sweep.KubeScheduler); i >= 0 {
		names = slices.Concat(axis[:i], names, axis[i+1:])
	} else {
		names = slices.Concat(l.overrides.Schedulers, names) // A profile's axis gives way, as to any flag.
	}
	l.overrides.Schedulers = names
}

// absolute lets the saved profile find the program from its own folder.
func absolute(path string) string {
	whole, _ := filepath.Abs(path)
	return cmp.Or(whole, path)
}

// schedulers is the scheduler axis before its checks.
func (l *loader) schedulers() []string {
	switch {
	case l.overrides.Schedulers != nil:
		return l.overrides.Schedulers
	case l.Sweep.Schedulers != nil:
		return l.Sweep.Schedulers
	}
	return []string{sweep.Schedworker}
}

func (l *loader) checkScheduler(at yamldoc.Value, name string) {
	known := append(slices.Collect(maps.Keys(l.Scheduler.Binaries)), sweep.Schedworker, sweep.KubeScheduler)
	known = slices.AppendSeq(known, maps.Keys(l.Scheduler.Commands))
	slices.Sort(known)
	oneOf(at, "scheduler", name, slices.Compact(known))
}

// Programs maps each kube-scheduler on the axis to its path, or to its name on PATH.
func (p *Profile) Programs() map[string]string {
	programs := map[string]string{}
	for _, name := range p.Sweep.Schedulers {
		if name != sweep.Schedworker && p.Scheduler.Commands[name] == nil {
			programs[name] = cmp.Or(p.Scheduler.Binaries[name], name)
		}
	}
	return programs
}
