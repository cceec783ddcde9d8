package quality

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/internal/schedconfig"
)

// scoring is as much of the scheduler's configuration as the engine can follow.
type scoring struct {
	cluster    *cluster.Cluster
	profiles   []engine.Profile
	frameworks []*engine.Framework
	caveats    []string
}

func newScoring(c *cluster.Cluster, config *configv1.KubeSchedulerConfiguration) (*scoring, error) {
	settings, refusals := schedconfig.Resolve(config, schedconfig.Host{})
	s := &scoring{cluster: c, profiles: settings.Profiles}
	if refusals != nil {
		for line := range strings.Lines(refusals.Error()) {
			// The cure that follows is for those who run the engine as their scheduler.
			what, _, _ := strings.Cut(strings.TrimSpace(line), "; ")
			s.caveats = append(s.caveats, "the scores leave out a setting ("+strings.Replace(what, "this scheduler", "the engine", 1)+")")
		}
	}
	for _, profile := range s.profiles {
		framework, err := engine.NewFramework(c, profile)
		if err != nil {
			return nil, errors.Join(refusals, err)
		}
		s.frameworks = append(s.frameworks, framework)
	}
	return s, nil
}

// profileOf falls back on the first, for a scheduler that was given no configuration.
func (s *scoring) profileOf(pod *corev1.Pod) int {
	name := cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
	return max(0, slices.IndexFunc(s.profiles, func(p engine.Profile) bool { return p.SchedulerName == name }))
}

// passing returns the nodes that pass the named filters, as the pod's profile has them.
func (s *scoring) passing(pod *cluster.Pod, filters ...string) ([]cluster.NodeID, error) {
	profile := s.profiles[s.profileOf(pod.Object)]
	specs := slices.DeleteFunc(slices.Clone(profile.Plugins), func(spec engine.PluginSpec) bool {
		name := spec.New(cluster.New()).Name()
		return !slices.Contains(filters, name) || !slices.Contains(profile.Points[engine.Filter], name)
	})
	framework, err := filtersOnly(s.cluster, specs...)
	if err != nil {
		return nil, err
	}
	nodes, _, err := framework.Rank(pod)
	return nodes, err
}

func filtersOnly(c *cluster.Cluster, specs ...engine.PluginSpec) (*engine.Framework, error) {
	return engine.NewFramework(c, engine.Profile{Plugins: specs, Points: map[engine.Point][]string{engine.PreScore: {}, engine.Score: {}}})
}
