// Package isolate rewrites a profile so that its objects and a cluster's own leave each other alone.
package isolate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/profile"
)

const (
	// Label is on all that a run creates, with its ID. It is also the key of its nodes' taint.
	Label = "podstorm.io/run"
	// ServiceAccount is that of every pod.
	ServiceAccount = "podstorm"
)

// Run is how one run keeps apart.
type Run struct {
	// ID begins each name that could be taken, and must be a DNS label.
	ID string
	// NodeSelector keeps pods off nodes that are not the run's.
	NodeSelector bool
	// DefaultPriority says that the cluster has a default priority class, which the pods must not get.
	DefaultPriority bool
	// LowestPriority is the least that a real pod can have, and at most 0.
	LowestPriority int32
}

func (r Run) name(original string) string { return r.ID + "-" + original }

// Original undoes the renaming of a scheduler, namespace or class.
func (r Run) Original(name string) string { return strings.TrimPrefix(name, r.ID+"-") }

// Mark gives an object the run's label, and leaves alone a map that it shares.
func (r Run) Mark(object metav1.Object) {
	if object.GetLabels()[Label] != r.ID {
		object.SetLabels(with(object.GetLabels(), Label, r.ID))
	}
}

func with(labels map[string]string, key, value string) map[string]string {
	all := map[string]string{}
	maps.Copy(all, labels)
	all[key] = value
	return all
}

// Profile returns a copy of p whose pools, templates and objects are isolated. Its error lists all that cannot be.
func (r Run) Profile(p *profile.Profile) (*profile.Profile, error) {
	staged, w := *p, r.newRewriter(p)
	staged.Cluster.Pools = slices.Clone(p.Cluster.Pools)
	for i := range staged.Cluster.Pools {
		pool := &staged.Cluster.Pools[i]
		pool.Labels = with(with(pool.Labels, Label, r.ID), corev1.LabelNodeExcludeBalancers, "true")
		pool.Taints = append(slices.Clone(pool.Taints), corev1.Taint{Key: Label, Value: r.ID, Effect: corev1.TaintEffectNoSchedule})
	}
	staged.Objects = w.objects(slices.Concat(w.standInClasses(), p.Objects))
	staged.Templates = maps.Clone(p.Templates)
	for _, name := range slices.Sorted(maps.Keys(p.Templates)) {
		staged.Templates[name] = w.pod(name, p.Templates[name])
	}
	for _, workload := range p.Workloads {
		if p.Templates[workload.Template].Spec.NodeName != "" && r.NodeSelector {
			w.refuse("the template %s names its node, which could be a real one: use cluster.placed", workload.Template)
		}
	}
	if p.Kubelets != nil {
		w.refuse("it has kubelets, which only the fakeapi of a cell runs: leave them out")
	}
	w.checkSchedulers(p)
	return &staged, errors.Join(w.problems...)
}

func (w *rewriter) checkSchedulers(p *profile.Profile) {
	for _, name := range p.Sweep.Schedulers {
		if words := p.Scheduler.Commands[name]; words != nil && !profile.Mentions(words, profile.ConfigPlaceholder) {
			w.refuse("scheduler.commands.%s would take the cluster's own pods: pass it %s, which has the run's scheduler names and lease", name, profile.ConfigPlaceholder)
		}
	}
	for _, point := range p.Cells() {
		unchecked := p.Unchecked(point)
		for _, workload := range p.Workloads {
			if w.NodeSelector && slices.Contains(unchecked(schedulerOf(p.Templates[workload.Template])).Filters, plugins.NodeAffinity) {
				w.refuse("the configuration %s has the filter %s off, which alone keeps pods off real nodes: turn it on", point.Config, plugins.NodeAffinity)
				return
			}
		}
	}
}

func (w *rewriter) refuse(format string, args ...any) {
	w.problems = append(w.problems, fmt.Errorf(format, args...))
}

func schedulerOf(pod *corev1.Pod) string {
	return cmp.Or(pod.Spec.SchedulerName, corev1.DefaultSchedulerName)
}

// Confine renames a scheduler's profiles as its pods name them, and moves its lease into the run's namespace.
func (r Run) Confine(config *configv1.KubeSchedulerConfiguration, namespace string) {
	if len(config.Profiles) == 0 {
		config.Profiles = make([]configv1.KubeSchedulerProfile, 1)
	}
	for i, p := range config.Profiles {
		original := corev1.DefaultSchedulerName
		if p.SchedulerName != nil {
			original = *p.SchedulerName
		}
		config.Profiles[i].SchedulerName = new(r.name(original))
	}
	config.LeaderElection.ResourceNamespace, config.LeaderElection.ResourceName = namespace, r.ID
}
