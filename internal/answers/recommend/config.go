package recommend

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/yaml"

	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// Configs are a run's scheduler configurations as the user wrote them. The zero value has the defaults.
type Configs struct {
	written     map[string]*configv1.KubeSchedulerConfiguration
	percentages map[string]int
	// measured has the scheduler names that the workloads ask for.
	measured map[string]bool
}

// ReadConfigs takes them from the folder's profile.
func ReadConfigs(f *result.Folder) (Configs, error) {
	text, path, err := f.Profile()
	if err != nil {
		return Configs{}, err
	}
	p, err := profile.LoadResolved(text)
	if err != nil {
		return Configs{}, fmt.Errorf("%s: %w", path, err)
	}
	c := Configs{p.Scheduler.Configs, map[string]int{}, map[string]bool{}}
	for _, w := range p.Workloads {
		c.measured[cmp.Or(p.Templates[w.Template].Spec.SchedulerName, corev1.DefaultSchedulerName)] = true
	}
	// Without the axis, each cell has its configuration's own percentage.
	p.Sweep.Percentages = nil
	for _, cell := range p.Cells() {
		c.percentages[cell.Config] = cell.Percentage
	}
	return c, nil
}

// Percentage is the one that the named configuration gives the run's first workload, or 0 for the default.
func (c Configs) Percentage(name string) int { return c.percentages[name] }

// Unmeasured names the configuration's profiles that no workload used.
func (c Configs) Unmeasured(name string) (profiles []string) {
	if c.written[name] == nil {
		return nil
	}
	for _, p := range c.written[name].Profiles {
		if !c.measured[nameOf(p)] {
			profiles = append(profiles, nameOf(p))
		}
	}
	return profiles
}

func nameOf(p configv1.KubeSchedulerProfile) string {
	return cmp.Or(ptr.Deref(p.SchedulerName, ""), corev1.DefaultSchedulerName)
}

// Snippet is a KubeSchedulerConfiguration with the percentage and the named configuration's profiles.
// It leaves out the client and leader election, whose settings in a benchmark do not suit a cluster.
func (c Configs) Snippet(name string, percentage int) (string, error) {
	head := fmt.Sprintf("apiVersion: %s\nkind: KubeSchedulerConfiguration\n", configv1.SchemeGroupVersion)
	unmeasured, topLevel := c.Unmeasured(name), new(int32(percentage))
	if len(unmeasured) > 0 {
		// A new top-level value would reach those profiles too.
		topLevel = c.written[name].PercentageOfNodesToScore
	}
	if topLevel != nil {
		head += fmt.Sprintf("percentageOfNodesToScore: %d # a profile's own value overrides this one\n", *topLevel)
	}
	if c.written[name] == nil || len(c.written[name].Profiles) == 0 {
		return head, nil
	}
	config := c.written[name].DeepCopy()
	for i, p := range config.Profiles {
		if needsOwn := p.PercentageOfNodesToScore != nil || len(unmeasured) > 0; needsOwn && !slices.Contains(unmeasured, nameOf(p)) {
			config.Profiles[i].PercentageOfNodesToScore = new(int32(percentage))
		}
	}
	whole, err := kubescheduler.ConfigFile(config, "")
	if err != nil {
		return "", err
	}
	var kept struct {
		Profiles json.RawMessage `json:"profiles"`
	}
	if err := yaml.Unmarshal(whole, &kept); err != nil {
		return "", err
	}
	profiles, err := yaml.Marshal(kept)
	return head + string(profiles), err
}
