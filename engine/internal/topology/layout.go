package topology

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/klog/v2"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/nodeselector"
)

// layoutSpec says which nodes' pods count, and in which domain.
type layoutSpec struct {
	topologyKey string
	grouping    grouping

	// A node counts if it has these keys, matches both selectors and, where taints are honoured, is tolerated.
	requiredKeys []string
	nodeLabels   map[string]string
	nodeSelector *corev1.NodeSelector
	honourTaints bool
	tolerations  []corev1.Toleration
}

type grouping uint8

const (
	byValue        grouping = iota // nodes without the key do not count
	byValueOrBlank                 // they share domain 0 with those whose value is empty
	byNode                         // each node is a domain
)

func (k key) layout(s *layoutSpec) key {
	return k.text(s.topologyKey).number(int(s.grouping)).texts(s.requiredKeys).
		pairs(s.nodeLabels).nodeSelector(s.nodeSelector).flag(s.honourTaints).tolerations(s.tolerations)
}

// layout is a layoutSpec applied to the nodes. Workloads that differ only in their pods share one.
type layout struct {
	layoutSpec
	cluster *cluster.Cluster
	label   *cluster.Label
	users   int // counters

	included []bool // by NodeID
	nodes    tally  // those included
}

func newLayout(c *cluster.Cluster, spec *layoutSpec) *layout {
	l := &layout{layoutSpec: *spec, cluster: c, label: c.Label(spec.topologyKey)}
	l.join(c.Order()...)
	return l
}

func (l *layout) join(nodes ...cluster.NodeID) {
	allowed := nodeselector.Compile(l.cluster, l.nodeLabels, l.nodeSelector)
	keys := make([]*cluster.Label, 0, 4)
	for _, name := range l.requiredKeys {
		keys = append(keys, l.cluster.Label(name))
	}
	if l.grouping == byValue {
		keys = append(keys, l.label)
	}
	for _, node := range nodes {
		if hasAll(keys, node) && allowed.Matches(node) && l.tolerates(node) {
			l.included = covering(l.included, int(node))
			l.included[node] = true
			l.nodes.add(l.domainOf(node), +1)
		}
	}
}

func (l *layout) leave(node cluster.NodeID) {
	if l.includes(node) {
		l.included[node] = false
		l.nodes.add(l.domainOf(node), -1)
	}
}

func (l *layout) includes(node cluster.NodeID) bool {
	return int(node) < len(l.included) && l.included[node]
}

// domains returns how many domains have an included node.
func (l *layout) domains() int { return l.nodes.occupied }

func (l *layout) domainOf(node cluster.NodeID) domain {
	return l.domainWith(l.blank(), node)
}

// domainWith is domainOf for loops, which look blank up once.
func (l *layout) domainWith(blank cluster.ValueID, node cluster.NodeID) domain {
	if l.grouping == byNode {
		return domain(node)
	}
	if value := l.label.Values[node]; value != blank {
		return value
	}
	return cluster.NoValue
}

// blank returns the value that is taken for no value.
func (l *layout) blank() (value cluster.ValueID) {
	if l.grouping == byValueOrBlank {
		value, _ = l.label.Lookup("")
	}
	return value
}

func (l *layout) tolerates(node cluster.NodeID) bool {
	return !l.honourTaints || toleratesAll(l.tolerations, l.cluster.Node(node).Spec.Taints)
}

func toleratesAll(tolerations []corev1.Toleration, taints []corev1.Taint) bool {
	const numericOperators = false // they came after Kubernetes 1.34
	for i := range taints {
		taint := &taints[i]
		tolerates := func(t corev1.Toleration) bool { return t.ToleratesTaint(klog.Logger{}, taint, numericOperators) }
		hard := taint.Effect == corev1.TaintEffectNoSchedule || taint.Effect == corev1.TaintEffectNoExecute
		if hard && !slices.ContainsFunc(tolerations, tolerates) {
			return false
		}
	}
	return true
}

func hasAll(labels []*cluster.Label, node cluster.NodeID) bool {
	for _, label := range labels {
		if label.Values[node] == cluster.NoValue {
			return false
		}
	}
	return true
}
