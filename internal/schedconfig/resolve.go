package schedconfig

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/plugins"
)

const (
	defaultBurst      = 100 // kube-scheduler's
	maxBackoffSeconds = 365 * 24 * 60 * 60
)

// Settings are a configuration in the terms of the engine and its client.
type Settings struct {
	Profiles                   []engine.Profile
	InitialBackoff, MaxBackoff time.Duration
	// QPS is zero when no limit is configured, and negative when it is lifted explicitly.
	QPS   float32
	Burst int
	// Warnings name the settings that have no effect. None of them would change a placement.
	Warnings []string

	unchecked map[string]Unchecked
}

// Unchecked is what a profile lets a pod get away with, which an audit must not hold against it.
type Unchecked struct {
	// Filters names the built-in filter plugins that are off.
	Filters []string
	// IgnoredResources and IgnoredResourceGroups are NodeResourcesFit's.
	IgnoredResources, IgnoredResourceGroups []string
}

// Unchecked returns what the named profile does not enforce.
func (s Settings) Unchecked(schedulerName string) Unchecked { return s.unchecked[schedulerName] }

// Host is what the program that runs the engine adds to a configuration.
type Host struct {
	// Volumes is nil where nothing is bound.
	Volumes plugins.VolumeWriter
	// Plugins are the caller's own. They follow the default ones in every profile, unless it says otherwise.
	Plugins []engine.PluginSpec
}

// Resolve applies defaults to config, which may be nil. Its error lists every
// invalid setting, and every one that would change placements but is not honoured.
func Resolve(config *configv1.KubeSchedulerConfiguration, host Host) (Settings, error) {
	if config == nil {
		config = &configv1.KubeSchedulerConfiguration{}
	}
	r := resolve(config)
	for i := range r.Profiles {
		r.Profiles[i].Plugins = append(r.Profiles[i].Plugins, host.Plugins...)
	}
	var refusals []error
	for _, p := range r.problems {
		refusals = append(refusals, errors.New(p.field+": "+p.text))
	}
	return r.Settings, errors.Join(refusals...)
}

type resolver struct {
	Settings
	problems []problem
}

type problem struct{ field, text string }

func resolve(config *configv1.KubeSchedulerConfiguration) *resolver {
	r := &resolver{}
	r.profiles(config)
	r.backoff(config)
	r.client(config)
	r.ineffective(config)
	if len(config.Extenders) > 0 {
		r.refuse("extenders", "not supported; remove them")
	}
	return r
}

func (r *resolver) refuse(field, text string) { r.problems = append(r.problems, problem{field, text}) }

func (r *resolver) warnIf(set bool, field, instead string) {
	if set {
		r.Warnings = append(r.Warnings, field+" has no effect: "+instead)
	}
}

func (r *resolver) profiles(config *configv1.KubeSchedulerConfiguration) {
	percentage := r.percentage("percentageOfNodesToScore", config.PercentageOfNodesToScore, 0)
	profiles := config.Profiles
	if len(profiles) == 0 {
		profiles = make([]configv1.KubeSchedulerProfile, 1)
	}
	for i, profile := range profiles {
		at := fmt.Sprintf("profiles[%d].", i)
		name := cmp.Or(valueOr(profile.SchedulerName, ""), corev1.DefaultSchedulerName)
		if slices.ContainsFunc(r.Profiles, func(p engine.Profile) bool { return p.SchedulerName == name }) {
			r.refuse(at+"schedulerName", name+" is taken; give each profile its own name")
		}
		if profile.Plugins != nil && !reflect.ValueOf(*profile.Plugins).IsZero() {
			r.refuse(at+"plugins", "choosing plugins is not supported; remove it to run the default set")
		}
		for j, plugin := range profile.PluginConfig {
			r.refuse(fmt.Sprintf("%spluginConfig[%d]", at, j),
				fmt.Sprintf("arguments for %q are not supported; remove them to run with the defaults", plugin.Name))
		}
		r.Profiles = append(r.Profiles, engine.Profile{
			SchedulerName:            name,
			PercentageOfNodesToScore: r.percentage(at+"percentageOfNodesToScore", profile.PercentageOfNodesToScore, percentage),
			Plugins:                  plugins.Default(),
		})
	}
}

func (r *resolver) percentage(field string, value *int32, inherited int) int {
	if value == nil {
		return inherited
	}
	if *value < 0 || *value > 100 {
		r.refuse(field, fmt.Sprintf("is %d; use 1 to 100, or 0 for the adaptive default", *value))
	}
	return int(*value)
}

func (r *resolver) backoff(config *configv1.KubeSchedulerConfiguration) {
	seconds := func(field string, value *int64, fallback time.Duration) time.Duration {
		if value == nil {
			return fallback
		}
		if *value < 1 || *value > maxBackoffSeconds {
			r.refuse(field, fmt.Sprintf("is %d; use 1 to %d", *value, maxBackoffSeconds))
			return fallback
		}
		return time.Duration(*value) * time.Second
	}
	r.InitialBackoff = seconds("podInitialBackoffSeconds", config.PodInitialBackoffSeconds, engine.DefaultInitialBackoff)
	r.MaxBackoff = seconds("podMaxBackoffSeconds", config.PodMaxBackoffSeconds, engine.DefaultMaxBackoff)
	if r.MaxBackoff < r.InitialBackoff {
		r.refuse("podMaxBackoffSeconds", fmt.Sprintf("is %.0f; raise it to podInitialBackoffSeconds, which is %.0f",
			r.MaxBackoff.Seconds(), r.InitialBackoff.Seconds()))
	}
}

func (r *resolver) client(config *configv1.KubeSchedulerConfiguration) {
	client := config.ClientConnection
	r.QPS, r.Burst = client.QPS, cmp.Or(int(client.Burst), defaultBurst)
	if client.Burst < 0 {
		r.refuse("clientConnection.burst", fmt.Sprintf("is %d; use a positive number", client.Burst))
	}
	r.warnIf(client.Burst > 0 && client.QPS == 0, "clientConnection.burst", "without qps there is no limit")
	r.warnIf(client.Kubeconfig != "", "clientConnection.kubeconfig", "the worker is given its own")
	r.warnIf(client.AcceptContentTypes != "", "clientConnection.acceptContentTypes", "the worker prefers protobuf")
	r.warnIf(client.ContentType != "" && client.ContentType != runtime.ContentTypeProtobuf,
		"clientConnection.contentType", "the worker sends protobuf")
}

func (r *resolver) ineffective(config *configv1.KubeSchedulerConfiguration) {
	election := config.LeaderElection
	r.warnIf(!reflect.ValueOf(election).IsZero() && valueOr(election.LeaderElect, true), "leaderElection", "workers elect no leader")
	r.warnIf(valueOr(config.Parallelism, 1) != 1, "parallelism", "nodes are searched in order, as with parallelism 1")
	r.warnIf(config.DelayCacheUntilActive, "delayCacheUntilActive", "a worker is active from the start")
	r.warnIf(valueOr(config.EnableProfiling, false), "enableProfiling", "the worker serves no profiles")
	r.warnIf(valueOr(config.EnableContentionProfiling, false), "enableContentionProfiling", "the worker serves no profiles")
}

func valueOr[T any](pointer *T, fallback T) T {
	if pointer == nil {
		return fallback
	}
	return *pointer
}
