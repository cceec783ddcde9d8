package draw

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

var (
	apps         = []string{"web", "db", "cache", "batch"}
	topologyKeys = []string{corev1.LabelHostname, corev1.LabelTopologyZone, "rack", "pool"}
)

func (d *drawer) podLabels() map[string]string {
	if d.chance(4) {
		return nil
	}
	labels := map[string]string{"app": pick(d, apps...)}
	if d.chance(60) {
		labels["tier"] = pick(d, "front", "back")
	}
	if d.chance(60) {
		labels["version"] = pick(d, "v1", "v2")
	}
	return labels
}

func selectApp(app string) *metav1.LabelSelector {
	return &metav1.LabelSelector{MatchLabels: map[string]string{"app": app}}
}

// podSelector leans towards the owner's own app.
func (d *drawer) podSelector(own map[string]string) *metav1.LabelSelector {
	expression := func(key string, operator metav1.LabelSelectorOperator, values ...string) *metav1.LabelSelector {
		return &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{Key: key, Operator: operator, Values: values}}}
	}
	switch n := d.IntN(20); {
	case n == 0:
		return pick(d, nil, &metav1.LabelSelector{})
	case n < 3:
		return expression("app", pick(d, metav1.LabelSelectorOpIn, metav1.LabelSelectorOpNotIn), some(d, 1, 3, apps...)...)
	case n < 4:
		return expression("tier", pick(d, metav1.LabelSelectorOpExists, metav1.LabelSelectorOpDoesNotExist))
	case n < 6:
		return &metav1.LabelSelector{MatchLabels: map[string]string{"app": pick(d, apps...), "tier": "front"}}
	case n < 14 && own["app"] != "":
		return selectApp(own["app"])
	}
	return selectApp(pick(d, apps...))
}

func (d *drawer) spreadConstraints(own map[string]string) (constraints []corev1.TopologySpreadConstraint) {
	for _, key := range some(d, 1, 3, topologyKeys...) {
		c := d.spreadConstraint(key)
		if c.LabelSelector = d.podSelector(own); c.LabelSelector != nil && d.chance(20) {
			c.MatchLabelKeys = []string{"version"}
		}
		constraints = append(constraints, c)
	}
	return constraints
}

func (d *drawer) spreadConstraint(key string) corev1.TopologySpreadConstraint {
	c := corev1.TopologySpreadConstraint{
		TopologyKey:        key,
		MaxSkew:            pick[int32](d, 1, 1, 1, 2, 4),
		WhenUnsatisfiable:  pick(d, corev1.DoNotSchedule, corev1.ScheduleAnyway),
		NodeAffinityPolicy: maybe(d, 35, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore),
		NodeTaintsPolicy:   maybe(d, 35, corev1.NodeInclusionPolicyHonor, corev1.NodeInclusionPolicyIgnore),
	}
	if c.WhenUnsatisfiable == corev1.DoNotSchedule {
		c.MinDomains = maybe[int32](d, 25, 2, 3, 5, 30)
	}
	return c
}

// fillPodAffinity makes required anti-affinity with the given chance.
func (d *drawer) fillPodAffinity(affinity *corev1.Affinity, own map[string]string, repels int) {
	term := func() corev1.PodAffinityTerm { return d.podTerm(own) }
	weighted := func() corev1.WeightedPodAffinityTerm {
		return corev1.WeightedPodAffinityTerm{Weight: int32(d.between(1, 100)), PodAffinityTerm: term()}
	}
	if d.chance(60) {
		affinity.PodAffinity = &corev1.PodAffinity{PreferredDuringSchedulingIgnoredDuringExecution: several(d, 0, 2, weighted)}
		if d.chance(50) {
			affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution = several(d, 1, 2, term)
		}
	}
	if d.chance(70) {
		affinity.PodAntiAffinity = &corev1.PodAntiAffinity{PreferredDuringSchedulingIgnoredDuringExecution: several(d, 0, 2, weighted)}
		if d.chance(repels) {
			affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution = several(d, 1, 2, term)
		}
	}
}

func (d *drawer) podTerm(own map[string]string) corev1.PodAffinityTerm {
	term := corev1.PodAffinityTerm{LabelSelector: d.podSelector(own), TopologyKey: pick(d, corev1.LabelHostname, pick(d, topologyKeys...))}
	if d.chance(20) {
		term.Namespaces = some(d, 1, 2, namespaces...)
	}
	term.NamespaceSelector = maybe(d, 20, metav1.LabelSelector{},
		metav1.LabelSelector{MatchLabels: map[string]string{"stage": "live"}},
		metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: pick(d, namespaces...)}})
	if term.LabelSelector != nil && d.chance(20) {
		*pick(d, &term.MatchLabelKeys, &term.MismatchLabelKeys) = []string{"version"}
	}
	return term
}
