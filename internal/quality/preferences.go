package quality

import (
	"iter"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"
	"k8s.io/utils/ptr"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/plugins"
	"github.com/podstorm/podstorm/internal/result"
)

type kind int

const (
	nodeAffinity kind = iota
	podAffinity
	podAntiAffinity
	spread
	taints
	kindCount
)

// kinds has each one's name in a result, and the plugin that enforces its hard form.
var kinds = [kindCount]struct{ name, plugin string }{
	nodeAffinity:    {"nodeAffinity", plugins.NodeAffinity},
	podAffinity:     {"podAffinity", plugins.InterPodAffinity},
	podAntiAffinity: {"podAntiAffinity", plugins.InterPodAffinity},
	spread:          {"topologySpread", plugins.PodTopologySpread},
	taints:          {name: "taints"},
}

// preferences counts soft preferences. A node meets one if it would pass it as a requirement.
type preferences struct {
	cluster            *cluster.Cluster
	filters            [kindCount]*engine.Framework
	attainable, missed [kindCount]int
}

func (p *preferences) judge(pod *cluster.Pod, chosen cluster.NodeID, feasible []cluster.NodeID) error {
	p.judgeTaints(pod.Object, chosen, feasible)
	for k, strict := range hardened(pod.Object) {
		filter, err := p.filter(k)
		if err != nil {
			return err
		}
		probe := p.cluster.NewPod(strict)
		if filter.Check(probe, chosen) == nil {
			p.attainable[k]++
			continue
		}
		meeting, _, err := filter.Rank(probe)
		if err != nil {
			return err
		}
		if overlap(meeting, feasible) {
			p.attainable[k]++
			p.missed[k]++
		}
	}
	return nil
}

// filter is made on demand, since its counters slow every placement.
func (p *preferences) filter(k kind) (_ *engine.Framework, err error) {
	if p.filters[k] == nil {
		spec, _ := plugins.Named(kinds[k].plugin, plugins.Args{})
		p.filters[k], err = filtersOnly(p.cluster, spec)
	}
	return p.filters[k], err
}

func overlap(a, b []cluster.NodeID) bool {
	if len(a) == 0 {
		return false
	}
	inA := make([]bool, slices.Max(a)+1)
	for _, node := range a {
		inA[node] = true
	}
	return slices.ContainsFunc(b, func(node cluster.NodeID) bool { return int(node) < len(inA) && inA[node] })
}

// judgeTaints counts one preference for a pod that some feasible nodes discourage and others do not.
func (p *preferences) judgeTaints(pod *corev1.Pod, chosen cluster.NodeID, feasible []cluster.NodeID) {
	if p.cluster.Census().SoftTaints == 0 {
		return
	}
	all := p.cluster.Taints()
	bySet := make([]bool, len(all.Sets))
	for i, set := range all.Sets {
		bySet[i] = slices.ContainsFunc(set, func(taint corev1.Taint) bool {
			return taint.Effect == corev1.TaintEffectPreferNoSchedule &&
				!slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, &taint, false) })
		})
	}
	discouraged := bySet[all.Nodes[chosen]]
	if slices.ContainsFunc(feasible, func(node cluster.NodeID) bool { return bySet[all.Nodes[node]] != discouraged }) {
		if p.attainable[taints]++; discouraged {
			p.missed[taints]++
		}
	}
}

// hardened yields, for each preference of the pod, a copy that has it as the only requirement of its kind.
func hardened(pod *corev1.Pod) iter.Seq2[kind, *corev1.Pod] {
	return func(yield func(kind, *corev1.Pod) bool) {
		for _, constraint := range pod.Spec.TopologySpreadConstraints {
			if constraint.WhenUnsatisfiable != corev1.ScheduleAnyway {
				continue
			}
			strict := *pod
			constraint.WhenUnsatisfiable = corev1.DoNotSchedule
			if strict.Spec.TopologySpreadConstraints = []corev1.TopologySpreadConstraint{constraint}; !yield(spread, &strict) {
				return
			}
		}
		for k, affinities := range requiredForms(pod.Spec.Affinity) {
			for _, affinity := range affinities {
				strict := *pod
				if strict.Spec.Affinity = &affinity; !yield(kind(k), &strict) {
					return
				}
			}
		}
	}
}

func requiredForms(a *corev1.Affinity) (forms [kindCount][]corev1.Affinity) {
	if a == nil {
		return forms
	}
	for _, term := range ptr.Deref(a.NodeAffinity, corev1.NodeAffinity{}).PreferredDuringSchedulingIgnoredDuringExecution {
		required := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{term.Preference}}
		forms[nodeAffinity] = append(forms[nodeAffinity], corev1.Affinity{NodeAffinity: &corev1.NodeAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}})
	}
	for _, term := range ptr.Deref(a.PodAffinity, corev1.PodAffinity{}).PreferredDuringSchedulingIgnoredDuringExecution {
		required := []corev1.PodAffinityTerm{term.PodAffinityTerm}
		forms[podAffinity] = append(forms[podAffinity], corev1.Affinity{PodAffinity: &corev1.PodAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}})
	}
	for _, term := range ptr.Deref(a.PodAntiAffinity, corev1.PodAntiAffinity{}).PreferredDuringSchedulingIgnoredDuringExecution {
		required := []corev1.PodAffinityTerm{term.PodAffinityTerm}
		forms[podAntiAffinity] = append(forms[podAntiAffinity], corev1.Affinity{PodAntiAffinity: &corev1.PodAntiAffinity{RequiredDuringSchedulingIgnoredDuringExecution: required}})
	}
	return forms
}

func (p *preferences) figures() (all []result.Preference) {
	for k, attainable := range p.attainable {
		if attainable > 0 {
			all = append(all, result.Preference{Kind: kinds[k].name, Attainable: attainable, Missed: p.missed[k]})
		}
	}
	return all
}
