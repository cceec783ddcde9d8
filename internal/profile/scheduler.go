package profile

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/schedconfig"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// Scheduler is how the scheduler under test is set up.
type Scheduler struct {
	Events bool `json:"events"`
	// Configs is an axis of the sweep, in the order of its names. Without any, the scheduler has its defaults.
	Configs configs `json:"configs,omitempty"`
	// Binaries are builds of kube-scheduler, by their names on the scheduler axis.
	Binaries map[string]string `json:"binaries,omitempty"`
	// Commands start any other scheduler, by its name on that axis.
	Commands map[string][]string `json:"commands,omitempty"`
}

type configs map[string]*configv1.KubeSchedulerConfiguration

// defaultConfig stands for no file in --config.
const defaultConfig = "default"

func (l *loader) scheduler(events bool) {
	l.Scheduler.Events, l.Scheduler.Configs = events, configs{}
	override(l, l.root.At("scheduler.events"), &l.Scheduler.Events, "--events", l.overrides.Events)
	at := l.root.At("scheduler.configs")
	if l.overrides.Configs != nil {
		at = l.report.Flag("--config")
		l.configsFromFlag(at)
	} else {
		l.configsAsWritten(at)
	}
	if n := len(l.Scheduler.Configs); n > maxAxisValues {
		at.Problemf("has %d configurations: give up to %d", n, maxAxisValues)
	}
	if l.report.Err() == nil {
		l.checkAgainstWorkloads()
	}
}

func (l *loader) configsAsWritten(list yamldoc.Value) {
	for name, entry := range list.Entries() {
		checkSafeName(entry, name)
		if path, named := fileNamedBy(entry); named {
			l.Scheduler.Configs[name] = l.configIn(entry.Key("file"), path, l.fileBeside(entry.Key("file"), path))
		} else {
			l.Scheduler.Configs[name] = l.decodeConfig(entry)
		}
	}
}

func (l *loader) configsFromFlag(flag yamldoc.Value) {
	for _, path := range l.overrides.Configs {
		name := cmp.Or(safeName(stem(path)), "config")
		if _, taken := l.Scheduler.Configs[name]; taken {
			flag.Problemf("two files would both be called %s in the result: rename one", name)
		}
		if l.Scheduler.Configs[name] = emptyConfig(); path != defaultConfig {
			l.Scheduler.Configs[name] = l.configIn(flag, path, l.parseFile(flag, path, readFile, ""))
		}
	}
}

func (l *loader) runsEngine() bool { return slices.Contains(l.schedulers(), sweep.Schedworker) }

// decodeConfig leaves it to kube-scheduler to judge a configuration that only it will run.
func (l *loader) decodeConfig(at yamldoc.Value) *configv1.KubeSchedulerConfiguration {
	if l.runsEngine() {
		return schedconfig.DecodeHonoured(at)
	}
	return schedconfig.Decode(at)
}

func (l *loader) configIn(at yamldoc.Value, path string, file parsedFile) *configv1.KubeSchedulerConfiguration {
	if file.ok && len(file.documents) == 1 {
		return l.decodeConfig(file.documents[0])
	}
	if file.ok {
		at.Problemf("%s has %d YAML documents: give it one KubeSchedulerConfiguration", path, len(file.documents))
	}
	return nil
}

// checkAgainstWorkloads makes sure that every configuration has a profile for every pod.
func (l *loader) checkAgainstWorkloads() {
	names := slices.Sorted(maps.Keys(l.Scheduler.Configs))
	if len(names) == 0 {
		names = []string{""}
	}
	configured := slices.ContainsFunc(l.schedulers(), func(name string) bool { return l.Scheduler.Commands[name] == nil })
	for _, name := range names {
		settings := l.settings(name)
		for _, warning := range settings.Warnings {
			if l.runsEngine() {
				l.Warnings = append(l.Warnings, "for schedworker in the configuration "+name+", "+warning)
			}
		}
		var served []string
		for _, profile := range settings.Profiles {
			served = append(served, profile.SchedulerName)
		}
		for i, workload := range l.Workloads {
			at, wanted := l.root.Key("workloads").Index(i), l.schedulerNameOf(workload)
			if len(l.Templates[workload.Template].Spec.SchedulingGates) > 0 && slices.Contains(settings.Unchecked(wanted).Filters, plugins.SchedulingGates) {
				at.Problemf("its pods have gates, but the configuration %s has SchedulingGates off, so every binding would be refused: change one of them", name)
			}
			if configured && !slices.Contains(served, wanted) {
				at.Problemf("its pods have the schedulerName %s, for which the configuration %s has no profile: %s",
					wanted, cmp.Or(name, defaultConfig), yamldoc.Suggest(wanted, served))
			}
		}
	}
}

// settings is for a configuration that has passed its checks.
func (p *Profile) settings(config string) schedconfig.Settings {
	settings, _ := schedconfig.Resolve(p.Scheduler.Configs[config], schedconfig.Host{})
	return settings
}

func (p *Profile) schedulerNameOf(w Workload) string {
	return cmp.Or(p.Templates[w.Template].Spec.SchedulerName, corev1.DefaultSchedulerName)
}

// Unchecked says what a cell's scheduler does not enforce, by the name of its profile.
func (p *Profile) Unchecked(point sweep.Point) func(schedulerName string) schedconfig.Unchecked {
	return p.settings(point.Config).Unchecked
}

// configuredPercentage is the one that applies to the first workload.
func (p *Profile) configuredPercentage(config string) int {
	for _, profile := range p.settings(config).Profiles {
		if profile.SchedulerName == p.schedulerNameOf(p.Workloads[0]) {
			return profile.PercentageOfNodesToScore
		}
	}
	return 0
}

// Configures says whether the user has set anything in a cell's configuration.
func (p *Profile) Configures(point sweep.Point) bool {
	config := p.Scheduler.Configs[point.Config]
	return config != nil && !reflect.DeepEqual(config, emptyConfig())
}

// SchedulerConfig is the configuration of a cell's scheduler. A swept percentage replaces every one in it.
func (p *Profile) SchedulerConfig(point sweep.Point) *configv1.KubeSchedulerConfiguration {
	config := cmp.Or(p.Scheduler.Configs[point.Config], emptyConfig()).DeepCopy()
	if p.Sweep.Percentages != nil {
		config.PercentageOfNodesToScore = new(int32(point.Percentage))
		for i := range config.Profiles {
			config.Profiles[i].PercentageOfNodesToScore = nil
		}
	}
	return config
}

func emptyConfig() *configv1.KubeSchedulerConfiguration {
	config := new(configv1.KubeSchedulerConfiguration)
	config.SetGroupVersionKind(configv1.SchemeGroupVersion.WithKind("KubeSchedulerConfiguration"))
	return config
}
