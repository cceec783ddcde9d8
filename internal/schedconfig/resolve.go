package schedconfig

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/schedrules"
)

const (
	defaultBurst = 100 // kube-scheduler's
	maxSeconds   = 365 * 24 * 60 * 60
)

// Settings are a configuration in the terms of the engine and its client.
type Settings struct {
	Profiles                   []engine.Profile
	InitialBackoff, MaxBackoff time.Duration
	// QPS is zero when no limit is configured, and negative when it is lifted explicitly.
	QPS      float32
	Burst    int
	Election Election
	// Packs says that a profile scores resources by another strategy than LeastAllocated.
	Packs bool
	// Warnings name the settings that have no effect.
	Warnings []string

	unchecked map[string]Unchecked
}

// Election is what leaderElection says of a worker's Lease. Empty means the default.
type Election struct {
	Off             bool
	Namespace, Name string
}

// Host is what the program that runs the engine adds to a configuration.
type Host struct {
	// Volumes is nil where nothing is bound.
	Volumes plugins.VolumeWriter
	// Plugins are the caller's own. One that no profile enables by name joins
	// the default set. Each may be made once more than it is used, to learn its name.
	Plugins []engine.PluginSpec
}

// Resolve applies defaults to config, which may be nil. Its error lists every
// invalid setting, and every one that would change placements but is not honoured.
func Resolve(config *configv1.KubeSchedulerConfiguration, host Host) (Settings, error) {
	if config == nil {
		config = &configv1.KubeSchedulerConfiguration{}
	}
	r := resolve(config, host)
	var refusals []error
	for _, p := range r.problems {
		refusals = append(refusals, errors.New(p.field+": "+p.text))
	}
	return r.Settings, errors.Join(refusals...)
}

type resolver struct {
	Settings
	host     Host
	problems []problem
}

type problem struct{ field, text string }

func resolve(config *configv1.KubeSchedulerConfiguration, host Host) *resolver {
	r := &resolver{Settings: Settings{unchecked: map[string]Unchecked{}}, host: host}
	r.profiles(config)
	r.backoff(config)
	r.client(config)
	r.election(config)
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

func (r *resolver) within(field string, value, least, most int64) {
	if value < least || value > most {
		r.refuse(field, fmt.Sprintf("is %d; use %d to %d", value, least, most))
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
		if *value < 1 || *value > maxSeconds {
			r.refuse(field, fmt.Sprintf("is %d; use 1 to %d", *value, maxSeconds))
			return fallback
		}
		return time.Duration(*value) * time.Second
	}
	r.InitialBackoff = seconds("podInitialBackoffSeconds", config.PodInitialBackoffSeconds, schedrules.DefaultInitialBackoff)
	r.MaxBackoff = seconds("podMaxBackoffSeconds", config.PodMaxBackoffSeconds, schedrules.DefaultMaxBackoff)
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

func (r *resolver) election(config *configv1.KubeSchedulerConfiguration) {
	e := config.LeaderElection
	r.Election = Election{Off: !ptr.Deref(e.LeaderElect, true), Namespace: e.ResourceNamespace, Name: e.ResourceName}
	timed := e.LeaseDuration.Duration != 0 || e.RenewDeadline.Duration != 0 || e.RetryPeriod.Duration != 0
	r.warnIf(timed && !r.Election.Off, "leaderElection's timing", "a worker is replaced within 5 seconds")
}

func (r *resolver) ineffective(config *configv1.KubeSchedulerConfiguration) {
	if parallelism := ptr.Deref(config.Parallelism, 1); parallelism < 1 {
		r.refuse("parallelism", fmt.Sprintf("is %d; use a positive number", parallelism))
	}
	r.warnIf(ptr.Deref(config.Parallelism, 1) != 1, "parallelism", "nodes are searched in order, as with parallelism 1")
	r.warnIf(config.DelayCacheUntilActive, "delayCacheUntilActive", "a worker on standby keeps its cache warm")
	r.warnIf(ptr.Deref(config.EnableProfiling, false), "enableProfiling", "use --pprof")
	r.warnIf(ptr.Deref(config.EnableContentionProfiling, false), "enableContentionProfiling", "the worker records no contention")
}
