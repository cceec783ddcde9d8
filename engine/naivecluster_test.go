package engine_test

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// naiveCluster recounts the rules that fixture.DrawNeighbour draws, from the API objects alone.
type naiveCluster map[string]naiveNode

// with returns a copy in which a node holds these pods instead.
func (c naiveCluster) with(node string, pods ...[]*corev1.Pod) naiveCluster {
	changed := maps.Clone(c)
	changed[node] = naiveNode{c[node].Node, slices.Concat(pods...)}
	return changed
}

func (c naiveCluster) fits(pod *corev1.Pod, node string) bool {
	return c.hasRoom(pod, node) && c.spreads(pod, node) && c.accompanied(pod, node) && !c.repelled(pod, node)
}

// fitsBeside makes both passes over a node that has these nominees.
func (c naiveCluster) fitsBeside(nominees []*corev1.Pod, pod *corev1.Pod, node string) bool {
	return c.fits(pod, node) && c.with(node, c[node].pods, ahead(nominees, pod)).fits(pod, node)
}

func ahead(nominees []*corev1.Pod, pod *corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(slices.Clone(nominees), func(n *corev1.Pod) bool {
		return n.UID == pod.UID || *n.Spec.Priority < *pod.Spec.Priority
	})
}

func (c naiveCluster) hasRoom(pod *corev1.Pod, node string) bool {
	return len(c[node].reasons(pod)) == 0 && !c[node].portTaken(pod)
}

func (n naiveNode) portTaken(pod *corev1.Pod) bool {
	ports := pod.Spec.Containers[0].Ports
	return slices.ContainsFunc(n.pods, func(other *corev1.Pod) bool {
		return len(ports) > 0 && slices.Equal(ports, other.Spec.Containers[0].Ports)
	})
}

func selects(selector *metav1.LabelSelector, pod *corev1.Pod) bool {
	return labels.SelectorFromSet(selector.MatchLabels).Matches(labels.Set(pod.Labels))
}

func (c naiveCluster) spreads(pod *corev1.Pod, node string) bool {
	for _, rule := range pod.Spec.TopologySpreadConstraints {
		counts := map[string]int32{}
		for _, n := range c {
			domain, keyed := n.Labels[rule.TopologyKey]
			if eligible, _ := nodeaffinity.GetRequiredNodeAffinity(pod).Match(n.Node); !keyed || !eligible {
				continue
			}
			var count int32
			for _, other := range n.pods {
				if other.DeletionTimestamp == nil && selects(rule.LabelSelector, other) {
					count++
				}
			}
			counts[domain] += count
		}
		count, counted := counts[c[node].Labels[rule.TopologyKey]]
		if selects(rule.LabelSelector, pod) {
			count++
		}
		if !counted || count-slices.Min(slices.Collect(maps.Values(counts))) > rule.MaxSkew {
			return false
		}
	}
	return true
}

// domainsOf lists the domains that hold a pod which the term selects.
func (c naiveCluster) domainsOf(term corev1.PodAffinityTerm) (domains []string) {
	for _, n := range c {
		domain, keyed := n.Labels[term.TopologyKey]
		if keyed && slices.ContainsFunc(n.pods, func(other *corev1.Pod) bool { return selects(term.LabelSelector, other) }) {
			domains = append(domains, domain)
		}
	}
	return domains
}

func (c naiveCluster) accompanied(pod *corev1.Pod, node string) bool {
	if pod.Spec.Affinity.PodAffinity == nil {
		return true
	}
	term := pod.Spec.Affinity.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0]
	domain, keyed := c[node].Labels[term.TopologyKey]
	domains := c.domainsOf(term)
	return keyed && (slices.Contains(domains, domain) || len(domains) == 0 && selects(term.LabelSelector, pod))
}

func (c naiveCluster) repelled(pod *corev1.Pod, node string) bool {
	for _, n := range c {
		repels := func(a, b *corev1.Pod) bool {
			if a.Spec.Affinity.PodAntiAffinity == nil {
				return false
			}
			term := a.Spec.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0]
			domain, keyed := n.Labels[term.TopologyKey]
			return keyed && domain == c[node].Labels[term.TopologyKey] && selects(term.LabelSelector, b)
		}
		if slices.ContainsFunc(n.pods, func(other *corev1.Pod) bool { return repels(pod, other) || repels(other, pod) }) {
			return true
		}
	}
	return false
}
