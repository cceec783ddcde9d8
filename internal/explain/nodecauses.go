package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	corehelper "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/engine/cluster"
)

func examineTaints(pod *corev1.Pod) examiner {
	return func(_ cluster.NodeID, node *corev1.Node, _ string) finding {
		var taints []string
		for _, taint := range node.Spec.Taints {
			if taint.Effect != corev1.TaintEffectPreferNoSchedule && !corehelper.TolerationsTolerateTaint(klog.Logger{}, pod.Spec.Tolerations, &taint, false) {
				taints = append(taints, taint.ToString())
			}
		}
		return finding{detail: "no toleration for " + strings.Join(taints, ", ")}
	}
}

func examineNodeAffinity(pod *corev1.Pod) examiner {
	return func(_ cluster.NodeID, node *corev1.Node, _ string) finding {
		for _, key := range slices.Sorted(maps.Keys(pod.Spec.NodeSelector)) {
			if value, found := node.Labels[key]; !found || value != pod.Spec.NodeSelector[key] {
				return finding{detail: fmt.Sprintf("nodeSelector needs %s=%s", key, pod.Spec.NodeSelector[key]), example: hasLabel(node, key)}
			}
		}
		if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
			if needs, example := unmet(a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, node); needs != "" {
				return finding{detail: "node affinity needs " + needs, example: example}
			}
		}
		return finding{}
	}
}

// unmet words the first requirement of each term that the node fails. It is empty if the node meets a term.
func unmet(selector *corev1.NodeSelector, node *corev1.Node) (needs, example string) {
	if selector == nil {
		return "", ""
	}
	var failures []string
	for _, term := range selector.NodeSelectorTerms {
		failure, key := firstUnmet(term, node)
		if failure == "" {
			return "", ""
		}
		if failures = append(failures, failure); example == "" && key != "" {
			example = hasLabel(node, key)
		}
	}
	return strings.Join(slices.Compact(failures), ", or "), example
}

func firstUnmet(term corev1.NodeSelectorTerm, node *corev1.Node) (requirement, labelKey string) {
	fails := func(part corev1.NodeSelectorTerm) bool {
		matches, _ := corehelper.MatchNodeSelectorTerms(node, &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{part}})
		return !matches // as a malformed requirement does
	}
	for i, r := range term.MatchFields {
		if fails(corev1.NodeSelectorTerm{MatchFields: term.MatchFields[i : i+1]}) {
			return wordRequirement(r), ""
		}
	}
	for i, r := range term.MatchExpressions {
		if fails(corev1.NodeSelectorTerm{MatchExpressions: term.MatchExpressions[i : i+1]}) {
			return wordRequirement(r), r.Key
		}
	}
	if len(term.MatchFields)+len(term.MatchExpressions) == 0 {
		return "an empty term, which matches no node", ""
	}
	return "", ""
}

func wordRequirement(r corev1.NodeSelectorRequirement) string {
	if len(r.Values) == 0 {
		return fmt.Sprintf("%s %s", r.Key, r.Operator)
	}
	return fmt.Sprintf("%s %s [%s]", r.Key, r.Operator, strings.Join(r.Values, ", "))
}

func hasLabel(node *corev1.Node, key string) string {
	if value, found := node.Labels[key]; found {
		return fmt.Sprintf("has %s=%s", key, value)
	}
	return "has no label " + key
}

func (w *world) examinePorts(pod *cluster.Pod) examiner {
	return func(id cluster.NodeID, _ *corev1.Node, _ string) finding {
		for _, port := range pod.HostPorts {
			for _, other := range w.cluster.Pods(id) {
				if slices.ContainsFunc(other.HostPorts, func(held corev1.ContainerPort) bool { return clash(port, held) }) {
					return finding{detail: fmt.Sprintf("host port %d/%s is taken", port.HostPort, port.Protocol), example: "runs " + podName(other)}
				}
			}
		}
		return finding{}
	}
}

func clash(a, b corev1.ContainerPort) bool {
	const anyAddress = "0.0.0.0"
	first, second := cmp.Or(a.HostIP, anyAddress), cmp.Or(b.HostIP, anyAddress)
	return a.HostPort == b.HostPort && a.Protocol == b.Protocol && (first == second || first == anyAddress || second == anyAddress)
}

func podName(pod *cluster.Pod) string { return pod.Namespace + "/" + pod.Name }

func examineResources(pod *cluster.Pod) examiner {
	return func(id cluster.NodeID, _ *corev1.Node, reason string) finding {
		i := slices.IndexFunc(pod.Requests, func(r cluster.Request) bool { return reason == "Insufficient "+string(r.Resource.Name) })
		if i < 0 {
			slots := pod.Requests[cluster.PodSlot].Resource
			return finding{detail: "at the limit on pods", example: fmt.Sprintf("allows %d", slots.Allocatable[id])}
		}
		r, wanted := pod.Requests[i].Resource, pod.Requests[i].Amount
		total, free := r.Allocatable[id], r.Allocatable[id]-r.Requested[id]
		requests := fmt.Sprintf("requests %s %s", amount(r.Name, wanted), r.Name)
		switch {
		case total == 0:
			return finding{detail: requests + ", and the node has none"}
		case wanted > total:
			return finding{requests + ", more than an empty node has", fmt.Sprintf("has %s in all, %s short", amount(r.Name, total), amount(r.Name, wanted-total)), wanted - total}
		case free < 0:
			return finding{requests, fmt.Sprintf("is %s over its %s already, %s short", amount(r.Name, -free), amount(r.Name, total), amount(r.Name, wanted-free)), wanted - free}
		case wanted <= free:
			return finding{detail: requests + ", and the room is held for a nominated pod"}
		}
		return finding{requests, fmt.Sprintf("has %s free of %s, %s short", amount(r.Name, free), amount(r.Name, total), amount(r.Name, wanted-free)), wanted - free}
	}
}

// amount words a quantity. Bytes that make no round number are given to a hundredth of a unit.
func amount(name corev1.ResourceName, n int64) string {
	switch {
	case name == corev1.ResourceCPU:
		return resource.NewMilliQuantity(n, resource.DecimalSI).String()
	case name != corev1.ResourceMemory && name != corev1.ResourceEphemeralStorage && !strings.HasPrefix(string(name), corev1.ResourceHugePagesPrefix):
		return fmt.Sprint(n)
	case n%(1<<20) == 0 || n < 1<<20:
		return resource.NewQuantity(n, resource.BinarySI).String()
	case n%1e6 == 0:
		return resource.NewQuantity(n, resource.DecimalSI).String()
	case n < 1<<30:
		return fmt.Sprintf("%.2fMi", float64(n)/(1<<20))
	}
	return fmt.Sprintf("%.2fGi", float64(n)/(1<<30))
}
