package topology

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

func (*affinity) WakesOn() engine.EventKind { return nodeEvents | podEvents | engine.ObjectChanged }

func (p *affinity) Helps(pod *cluster.Pod, event engine.Event) bool {
	switch event.Kind {
	case engine.NodeAdded, engine.NodeRemoved: // a removed node's pods stop counting
		return true
	case engine.NodeUpdated: // any label may be the topology key of some placed pod's term
		return !maps.Equal(event.OldNode.Labels, event.Node.Labels)
	case engine.ObjectChanged:
		old, _ := event.OldObject.(*corev1.Namespace)
		namespace, _ := event.Object.(*corev1.Namespace)
		return old != namespace && relabelled(old, namespace)
	}
	return p.companyChanged(pod, event.OldPod, event.Pod) ||
		event.OldPod != nil && (p.rivalLeft(pod, event.OldPod, event.Pod) || p.banLifted(pod, event.OldPod, event.Pod))
}

// companyChanged reports whether a companion came, or one left a pod that might now be the first of its kind.
func (p *affinity) companyChanged(pod, old, other *cluster.Pod) bool {
	companions := companionsOf(pod.Shape)
	accompanies := func(other *cluster.Pod) bool {
		return other != nil && len(companions) > 0 && companions.holds(other.Shape, p.ledger.namespaces)
	}
	was, is := accompanies(old), accompanies(other)
	return is && !was || was && !is && accompanies(pod)
}

func (p *affinity) rivalLeft(pod, old, other *cluster.Pod) bool {
	terms, known := requiredAntiAffinity(pod.Shape), p.ledger.namespaces
	for i := range terms {
		rivals := termSelector(&terms[i], pod.Namespace)
		if rivals.selects(old.Shape, known) && (other == nil || !rivals.selects(other.Shape, known)) {
			return true
		}
	}
	return false
}

func (p *affinity) banLifted(pod, old, other *cluster.Pod) bool {
	kept := p.bannedKeys(pod, other)
	return slices.ContainsFunc(p.bannedKeys(pod, old), func(name string) bool { return !slices.Contains(kept, name) })
}

// bannedKeys returns the topology keys under which holder, unless it is nil, keeps the pod out of its domain.
func (p *affinity) bannedKeys(pod, holder *cluster.Pod) (keys []string) {
	if holder == nil {
		return nil
	}
	terms := requiredAntiAffinity(holder.Shape)
	for i := range terms {
		if selector := heldSelector(&terms[i], holder.Shape); selector.selects(pod.Shape, p.ledger.namespaces) {
			keys = append(keys, terms[i].TopologyKey)
		}
	}
	return keys
}
