package profile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/sweep"
)

// Side is what one side of a comparison changes in a profile.
type Side struct {
	// Config is a path, or the word default.
	Config string
	// Binary is a build of Kind, which is sweep.Schedworker or sweep.KubeScheduler.
	Binary, Kind string
}

var sideNames = [2]string{"base", "new"}

// Sides is a profile that can run both sides of a comparison.
type Sides struct {
	*Profile
	// Cells lists the same settings for the base side and for the new one.
	Cells [2][]sweep.Point
}

// LoadSides is Load for a comparison of sides[0], the base, with sides[1].
func LoadSides(nameOrPath string, o Overrides, sides [2]Side) (Sides, error) {
	byConfig, byBinary := sides[0].Config+sides[1].Config != "", sides[0].Binary+sides[1].Binary != ""
	switch {
	case !byConfig && !byBinary:
		return Sides{}, errors.New("nothing to compare: give --new-config or --new-binary, and --base-config or --base-binary unless the base is the profile's own")
	case byConfig && o.Configs != nil:
		return Sides{}, errors.New("--config is for both sides: leave it out, or leave out --base-config and --new-config")
	}
	var each [2]*Profile
	for i, side := range sides {
		p, err := loadSide(nameOrPath, o, side, sides[1-i])
		if err != nil {
			return Sides{}, errors.New(strings.ReplaceAll(err.Error(), "--config:", flagOf(side, i)+":"))
		}
		each[i] = p
	}
	if byConfig {
		if err := nameConfigs(each, o.Percentages != nil); err != nil {
			return Sides{}, err
		}
	}
	if byBinary {
		if err := nameSchedulers(each, sides); err != nil {
			return Sides{}, err
		}
	}
	cells := [2][]sweep.Point{each[0].Cells(), each[1].Cells()}
	return Sides{merge(each[0], each[1]), cells}, nil
}

func flagOf(side Side, i int) string {
	if side.Config == "" {
		return "--config"
	}
	return "--" + sideNames[i] + "-config"
}

// loadSide takes from the other side what this one leaves open: the kind of scheduler, and that it has a configuration.
func loadSide(nameOrPath string, o Overrides, side, other Side) (*Profile, error) {
	o.Repeats = new(1)
	switch {
	case side.Binary != "":
		o.Schedulers, o.Binaries = []string{side.Kind}, nil
	case other.Binary != "" && o.Schedulers == nil && o.Binaries == nil:
		o.Schedulers = []string{other.Kind}
	}
	if side.Config != "" {
		o.Configs = []string{side.Config}
	}
	p, err := Load(nameOrPath, o)
	if err == nil && other.Config != "" && len(p.Scheduler.Configs) == 0 {
		o.Configs = []string{defaultConfig}
		return Load(nameOrPath, o)
	}
	return p, err
}

// nameConfigs calls each side's one configuration after the side, since both may be one file.
func nameConfigs(each [2]*Profile, percentageFlag bool) error {
	for i, p := range each {
		own := slices.Collect(maps.Values(p.Scheduler.Configs))
		if len(own) != 1 {
			return fmt.Errorf("the profile has %d configurations: give --%s-config too", len(own), sideNames[i])
		}
		p.Scheduler.Configs = configs{sideNames[i]: own[0]}
	}
	if each[0].Sweep.Percentages == nil || each[0].configuredPercentage(sideNames[0]) == each[1].configuredPercentage(sideNames[1]) {
		return nil
	}
	if percentageFlag {
		return errors.New("the configurations differ in percentageOfNodesToScore, and --percentage would hide that: leave it out")
	}
	each[0].Sweep.Percentages, each[1].Sweep.Percentages = nil, nil
	each[0].Warnings = append(each[0].Warnings, "the configurations differ in percentageOfNodesToScore, so theirs apply and the profile's are not swept")
	return nil
}

// nameSchedulers puts each binary on the axis, and gives both sides like work.
func nameSchedulers(each [2]*Profile, sides [2]Side) error {
	for i, p := range each {
		side, name := sides[i], sideNames[i]+"-"+sides[i].Kind
		if len(p.Sweep.Schedulers) != 1 {
			return fmt.Errorf("--scheduler: the %s side needs one scheduler: name one, or give --%[1]s-binary", sideNames[i])
		}
		if slices.ContainsFunc(p.Cells(), func(c sweep.Point) bool { return c.Workers > 1 || c.Race != sweep.Race{} }) {
			return errors.New("a binary runs alone and with its defaults: use one worker, without sharing, bestOf, staleness or check")
		}
		// A binary always writes events.
		p.Scheduler.Events = true
		switch {
		case side.Binary == "":
			continue
		case side.Kind == sweep.KubeScheduler:
			p.Scheduler.Binaries[name] = side.Binary
		default:
			p.Scheduler.Commands = union(p.Scheduler.Commands, map[string][]string{
				name: {side.Binary, "--kubeconfig", "$(KUBECONFIG)", "--config", ConfigPlaceholder, "--seed", strconv.FormatUint(p.Seed, 10)}})
			p.warmUpCommand()
			if len(each[1-i].Programs()) == 0 && sides[1-i].Kind != sweep.KubeScheduler {
				p.spellOutNoLimit()
			}
		}
		p.Sweep.Schedulers = []string{name}
	}
	return nil
}

// warmUpCommand offers a pod of each workload first, since only a verdict shows that a command has started.
func (p *Profile) warmUpCommand() {
	all := 0
	for _, workload := range p.Workloads {
		all += workload.Weight
	}
	p.Load.Warmup = max(p.Load.Warmup, all)
}

// spellOutNoLimit writes schedworker's default down, since a command is taken to have kube-scheduler's.
func (p *Profile) spellOutNoLimit() {
	for _, config := range p.Scheduler.Configs {
		config.ClientConnection.QPS = cmp.Or(config.ClientConnection.QPS, -1)
	}
}

func merge(base, next *Profile) *Profile {
	both := *base
	both.Scheduler.Configs = union[*configv1.KubeSchedulerConfiguration](base.Scheduler.Configs, next.Scheduler.Configs)
	both.Scheduler.Binaries = union(base.Scheduler.Binaries, next.Scheduler.Binaries)
	both.Scheduler.Commands = union(base.Scheduler.Commands, next.Scheduler.Commands)
	both.Sweep.Schedulers = appendNew(base.Sweep.Schedulers, next.Sweep.Schedulers)
	both.Warnings = appendNew(base.Warnings, next.Warnings)
	both.Load.Warmup = max(base.Load.Warmup, next.Load.Warmup)
	// They are limits on one scheduler, and no part of the question.
	both.Thresholds = nil
	return &both
}

func union[V any](a, b map[string]V) map[string]V {
	both := map[string]V{}
	maps.Copy(both, a)
	maps.Copy(both, b)
	return both
}

func appendNew(have, more []string) []string {
	return slices.Concat(have, slices.DeleteFunc(slices.Clone(more), func(s string) bool { return slices.Contains(have, s) }))
}
