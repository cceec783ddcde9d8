package traffic

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/protofield"
)

// placement is where the pods are, as of the last change observed.
type placement struct {
	pods map[keyspace.ObjectKey]placedPod
	// kinds spares decoding the labels of each pod.
	kinds map[string]*kind
	// zones has the nodes that exist and have not failed. Those without a zone share the empty one.
	zones map[string]string
}

type placedPod struct {
	*kind
	node string
}

// kind is all that tells pods apart here, but for their node.
type kind struct {
	namespace string
	labels    labels.Set
	// caller is the name by which a call's From takes them in.
	caller string
}

// perNode counts pods by the name of their node.
type perNode map[string]int

func (m *Model) observeNode(change journal.Change) error {
	var node corev1.Node
	if err := node.Unmarshal(change.Object); err != nil {
		return err
	}
	_, _, name := change.Key.Split()
	m.zones[name] = node.Labels[corev1.LabelTopologyZone]
	if change.Op == journal.Deleted || failed(&node) {
		delete(m.zones, name)
	}
	return nil
}

func failed(node *corev1.Node) bool {
	for _, condition := range node.Status.Conditions {
		if condition.Type == corev1.NodeReady {
			return condition.Status != corev1.ConditionTrue
		}
	}
	return false
}

func (m *Model) observePod(change journal.Change) error {
	node, phase := protofield.PodNode.Bytes(change.Object), corev1.PodPhase(protofield.PodPhase.Bytes(change.Object))
	leaves := change.Op == journal.Deleted || protofield.Deletion.Bytes(change.Object) != nil
	if leaves || len(node) == 0 || phase == corev1.PodSucceeded || phase == corev1.PodFailed {
		delete(m.pods, change.Key)
		return nil
	}
	k, err := m.kindOf(change)
	if err == nil {
		m.pods[change.Key] = placedPod{k, string(node)}
	}
	return err
}

func (m *Model) kindOf(change journal.Change) (*kind, error) {
	_, namespace, name := change.Key.Split()
	caller := m.cell.CallerOf(namespace, name, change.Object)
	id := []byte(namespace + "/" + caller)
	for entry := range protofield.Labels.Each(change.Object) {
		id = fmt.Appendf(id, "/%d:%s", len(entry), entry)
	}
	if known := m.kinds[string(id)]; known != nil {
		return known, nil
	}
	var pod corev1.Pod
	if err := pod.ObjectMeta.Unmarshal(protofield.Metadata.Bytes(change.Object)); err != nil {
		return nil, err
	}
	k := &kind{m.cell.NamespaceInProfile(namespace), pod.Labels, caller}
	m.kinds[string(id)] = k
	return k, nil
}

// census counts the pods on working nodes.
type census map[*kind]perNode

func (p placement) census() census {
	counts := census{}
	for _, pod := range p.pods {
		if _, works := p.zones[pod.node]; !works {
			continue
		}
		if counts[pod.kind] == nil {
			counts[pod.kind] = perNode{}
		}
		counts[pod.kind][pod.node]++
	}
	return counts
}

func (c census) of(wanted func(*kind) bool) (pods perNode, total int) {
	pods = perNode{}
	for k, counts := range c {
		if !wanted(k) {
			continue
		}
		for node, n := range counts {
			pods[node] += n
			total += n
		}
	}
	return pods, total
}
