package plugins

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/nodeselector"
)

var (
	wrongLabels    = engine.Unresolvable("node(s) didn't match Pod's node affinity/selector")
	outsideProfile = engine.Unresolvable("node(s) didn't match scheduler-enforced node affinity")
	termsConflict  = engine.Unresolvable("pod affinity terms conflict")
)

// nodeAffinity applies spec.nodeSelector, spec.affinity.nodeAffinity, and the affinity that the profile adds to every pod.
type nodeAffinity struct {
	cluster *cluster.Cluster
	added   corev1.NodeAffinity

	byPod, byProfile nodeselector.Required
}

func newNodeAffinity(args configv1.NodeAffinityArgs) constructor {
	return func(c *cluster.Cluster) engine.Plugin {
		p := &nodeAffinity{cluster: c}
		if args.AddedAffinity != nil {
			p.added = *args.AddedAffinity
		}
		return p
	}
}

func (*nodeAffinity) Name() string { return NodeAffinity }

func (p *nodeAffinity) PreFilter(pod *cluster.Pod) ([]string, *engine.Status) {
	selector, affinity := pod.Object.Spec.NodeSelector, nodeAffinityOf(pod).RequiredDuringSchedulingIgnoredDuringExecution
	added := p.added.RequiredDuringSchedulingIgnoredDuringExecution
	if len(selector) == 0 && affinity == nil && added == nil {
		return nil, engine.Skip()
	}
	p.byPod, p.byProfile = nodeselector.Compile(p.cluster, selector, affinity), nodeselector.Compile(p.cluster, nil, added)
	if affinity == nil {
		return nil, nil
	}
	names, pinned := pinnedNodes(affinity.NodeSelectorTerms)
	if pinned && len(names) == 0 {
		return nil, termsConflict
	}
	return names, nil
}

func (p *nodeAffinity) Filter(_ *cluster.Pod, batch *engine.Batch) {
	confined := p.added.RequiredDuringSchedulingIgnoredDuringExecution != nil
	for i, node := range batch.Nodes {
		switch {
		case confined && !p.byProfile.Matches(node):
			batch.Reject(i, outsideProfile)
		case !p.byPod.Matches(node):
			batch.Reject(i, wrongLabels)
		}
	}
}

func (p *nodeAffinity) PreScore(pod *cluster.Pod, _ []cluster.NodeID) *engine.Status {
	return skipUnless(len(nodeAffinityOf(pod).PreferredDuringSchedulingIgnoredDuringExecution) > 0 ||
		len(p.added.PreferredDuringSchedulingIgnoredDuringExecution) > 0)
}

func (p *nodeAffinity) Score(pod *cluster.Pod, nodes []cluster.NodeID, scores []int64) {
	for _, affinity := range []corev1.NodeAffinity{p.added, nodeAffinityOf(pod)} {
		for _, preferred := range affinity.PreferredDuringSchedulingIgnoredDuringExecution {
			term := nodeselector.CompileTerm(p.cluster, preferred.Preference)
			for i, node := range nodes {
				if term.Matches(node) {
					scores[i] += int64(preferred.Weight)
				}
			}
		}
	}
	engine.Normalize(scores)
}

func (*nodeAffinity) WakesOn() engine.EventKind { return engine.NodeAdded | engine.NodeUpdated }

func (p *nodeAffinity) Helps(pod *cluster.Pod, event engine.Event) bool {
	if event.OldNode != nil && maps.Equal(event.OldNode.Labels, event.Node.Labels) {
		return false
	}
	// The old node is no longer in the arrays, so this matches objects. A malformed term matches nothing.
	byPod := nodeaffinity.GetRequiredNodeAffinity(pod.Object)
	added := p.added.RequiredDuringSchedulingIgnoredDuringExecution
	return opened(event, func(node *corev1.Node) bool {
		matches, _ := byPod.Match(node)
		if matches && added != nil {
			matches, _ = nodeaffinity.NewLazyErrorNodeSelector(added).Match(node)
		}
		return matches
	})
}

func nodeAffinityOf(pod *cluster.Pod) corev1.NodeAffinity {
	if affinity := pod.Object.Spec.Affinity; affinity != nil && affinity.NodeAffinity != nil {
		return *affinity.NodeAffinity
	}
	return corev1.NodeAffinity{}
}

// pinnedNodes returns the only names that the terms allow, if each of them pins metadata.name.
func pinnedNodes(terms []corev1.NodeSelectorTerm) (names []string, pinned bool) {
	for _, term := range terms {
		var allowed []string
		pinned = false
		for _, field := range term.MatchFields {
			switch {
			case field.Key != metav1.ObjectNameField || field.Operator != corev1.NodeSelectorOpIn:
			case pinned:
				allowed = slices.DeleteFunc(allowed, func(name string) bool { return !slices.Contains(field.Values, name) })
			default:
				allowed, pinned = slices.Clone(field.Values), true
			}
		}
		if !pinned {
			return nil, false
		}
		names = append(names, allowed...)
	}
	return names, pinned
}
