package topology

import (
	"maps"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
)

// twin is a plugin restated over plain objects, recounting for every node.
type twin interface {
	filter(pod *corev1.Pod, node *corev1.Node) *engine.Status
	score(pod *corev1.Pod, feasible []*corev1.Node) map[string]int64
}

func (w *world) judgeNaively(plugin twin, pod *corev1.Pod) outcome {
	o := outcome{rejected: map[string]*engine.Status{}}
	var feasible []*corev1.Node
	for name, node := range w.nodes {
		if status := plugin.filter(pod, node); status != nil {
			o.rejected[name] = status
		} else {
			feasible = append(feasible, node)
		}
	}
	if len(feasible) > 1 {
		o.scores = plugin.score(pod, feasible)
	}
	return o
}

func parsed(source *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(source)
	if err != nil {
		panic(err)
	}
	return selector
}

func and(selector, other labels.Selector) labels.Selector {
	requirements, _ := other.Requirements()
	return selector.Add(requirements...)
}

func hasKeyOn(node *corev1.Node, name string) bool { return labels.Set(node.Labels).Has(name) }

type naiveSpread struct{ *world }

type naiveConstraint struct {
	corev1.TopologySpreadConstraint
	selector labels.Selector
}

func (w naiveSpread) siblings(pod *corev1.Pod) labels.Selector {
	set := labels.Set{}
	for _, object := range w.objects {
		s, ok := object.(*corev1.Service)
		if ok && s.Namespace == pod.Namespace && labels.SelectorFromSet(s.Spec.Selector).Matches(labels.Set(pod.Labels)) {
			maps.Copy(set, s.Spec.Selector)
		}
	}
	if owner := metav1.GetControllerOf(pod); owner != nil {
		kind := owner.APIVersion + " " + owner.Kind
		if o, ok := find[*corev1.ReplicationController](w.world, pod.Namespace, owner.Name); ok && kind == "v1 ReplicationController" {
			maps.Copy(set, o.Spec.Selector)
		}
		if o, ok := find[*appsv1.ReplicaSet](w.world, pod.Namespace, owner.Name); ok && kind == "apps/v1 ReplicaSet" {
			return and(set.AsSelector(), parsed(o.Spec.Selector))
		}
		if o, ok := find[*appsv1.StatefulSet](w.world, pod.Namespace, owner.Name); ok && kind == "apps/v1 StatefulSet" {
			return and(set.AsSelector(), parsed(o.Spec.Selector))
		}
	}
	return set.AsSelector()
}

// constraints also reports whether they are the system's, which do not insist on their keys.
func (w naiveSpread) constraints(pod *corev1.Pod, kind corev1.UnsatisfiableConstraintAction) (list []naiveConstraint, system bool) {
	for _, c := range pod.Spec.TopologySpreadConstraints {
		selector := parsed(c.LabelSelector)
		for _, name := range c.MatchLabelKeys {
			if value, ok := pod.Labels[name]; ok {
				selector = and(selector, labels.Set{name: value}.AsSelector())
			}
		}
		list = append(list, naiveConstraint{c, selector})
	}
	if siblings := w.siblings(pod); len(list) == 0 && !siblings.Empty() {
		defaults := w.spread.DefaultConstraints
		if system = w.spread.DefaultingType != configv1.ListDefaulting; system {
			defaults = []corev1.TopologySpreadConstraint{soft(host, 3), soft(zone, 5)}
		}
		for _, c := range defaults {
			list = append(list, naiveConstraint{c, siblings})
		}
	}
	return slices.DeleteFunc(list, func(c naiveConstraint) bool { return c.WhenUnsatisfiable != kind }), system
}

func hasEveryKey(node *corev1.Node, constraints []naiveConstraint) bool {
	return !slices.ContainsFunc(constraints, func(c naiveConstraint) bool { return !hasKeyOn(node, c.TopologyKey) })
}

func (w naiveSpread) podsOn(node *corev1.Node, pod *corev1.Pod, c naiveConstraint) (count int) {
	for _, other := range w.pods {
		if other.Spec.NodeName == node.Name && other.Namespace == pod.Namespace && other.DeletionTimestamp == nil &&
			!c.selector.Empty() && c.selector.Matches(labels.Set(other.Labels)) {
			count++
		}
	}
	return count
}

func (w naiveSpread) perDomain(pod *corev1.Pod, c naiveConstraint, insisted []naiveConstraint) map[string]int {
	counts := map[string]int{}
	for _, node := range w.nodes {
		allowed, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(node)
		allowed = allowed || c.NodeAffinityPolicy != nil && *c.NodeAffinityPolicy == corev1.NodeInclusionPolicyIgnore
		repelled := c.NodeTaintsPolicy != nil && *c.NodeTaintsPolicy == corev1.NodeInclusionPolicyHonor &&
			slices.ContainsFunc(node.Spec.Taints, func(taint corev1.Taint) bool {
				return taint.Effect != corev1.TaintEffectPreferNoSchedule &&
					!slices.ContainsFunc(pod.Spec.Tolerations, func(t corev1.Toleration) bool { return t.Key == taint.Key })
			})
		if allowed && !repelled && hasEveryKey(node, insisted) {
			counts[node.Labels[c.TopologyKey]] += w.podsOn(node, pod, c)
		}
	}
	return counts
}

func (w naiveSpread) filter(pod *corev1.Pod, node *corev1.Node) *engine.Status {
	constraints, _ := w.constraints(pod, corev1.DoNotSchedule)
	for _, c := range constraints {
		if !hasKeyOn(node, c.TopologyKey) {
			return missingKey
		}
		counts := w.perDomain(pod, c, constraints)
		skew := counts[node.Labels[c.TopologyKey]]
		if c.selector.Matches(labels.Set(pod.Labels)) {
			skew++
		}
		if len(counts) > 0 && (c.MinDomains == nil || len(counts) >= int(*c.MinDomains)) {
			skew -= slices.Min(slices.Collect(maps.Values(counts)))
		}
		if skew > int(c.MaxSkew) {
			return tooSkewed
		}
	}
	return nil
}

func (w naiveSpread) score(pod *corev1.Pod, feasible []*corev1.Node) map[string]int64 {
	constraints, system := w.constraints(pod, corev1.ScheduleAnyway)
	if len(constraints) == 0 {
		return nil
	}
	insisted := constraints
	if system {
		insisted = nil
	}
	ranked := slices.DeleteFunc(slices.Clone(feasible), func(node *corev1.Node) bool { return !hasEveryKey(node, insisted) })
	raw := map[string]int64{}
	for _, node := range ranked {
		sum := 0.0
		for _, c := range constraints {
			domains := map[string]bool{}
			for _, other := range ranked {
				domains[other.Labels[c.TopologyKey]] = true
			}
			count, size := w.perDomain(pod, c, insisted)[node.Labels[c.TopologyKey]], len(domains)
			if c.TopologyKey == host {
				count, size = w.podsOn(node, pod, c), len(ranked)
			}
			if hasKeyOn(node, c.TopologyKey) {
				sum += float64(float64(count)*math.Log(float64(size+2))) + float64(c.MaxSkew-1)
			}
		}
		raw[node.Name] = int64(math.Round(sum))
	}
	scores, all := map[string]int64{}, slices.Collect(maps.Values(raw))
	for _, node := range feasible {
		switch value, ok := raw[node.Name]; {
		case !ok:
			scores[node.Name] = 0
		case slices.Max(all) == 0:
			scores[node.Name] = 100
		default:
			scores[node.Name] = 100 * (slices.Max(all) + slices.Min(all) - value) / slices.Max(all)
		}
	}
	return scores
}
