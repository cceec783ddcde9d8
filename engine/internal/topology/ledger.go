// Package topology holds PodTopologySpread and InterPodAffinity. Both judge a
// node by counts of pods per topology domain, which follow every change to the
// cluster and are shared by the pods that have the same rule.
package topology

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/engine/cluster"
)

const (
	// ledgerLimit bounds the counters kept. One that was evicted is built again from the pods that it counts.
	ledgerLimit = 1 << 13
	// layoutCost is the number of counters that a layout stands for, since it spans all nodes.
	layoutCost = 8
)

// counter counts the pods of a selection in each domain of a layout.
type counter struct {
	tally
	selection selection
	layout    *layout

	key, layoutKey string
	lastUsed       uint64
}

func (c *counter) count(node cluster.NodeID, delta int32) {
	if c.layout.includes(node) {
		c.add(c.layout.domainOf(node), delta)
	}
}

// ledger keeps the counters that pods have asked for. It costs nothing until the first one does.
type ledger struct {
	cluster          *cluster.Cluster
	namespaces       namespaceTable
	countTerminating bool
	limit            int

	observing bool
	pods      population
	counters  map[string]*counter
	index     selectorIndex[*counter]
	layouts   map[string]*layout

	uses      uint64
	evictions uint64 // a counter is good for as long as this stands still
	key       key
}

func newLedger(c *cluster.Cluster, countTerminating bool) *ledger {
	return &ledger{
		cluster:          c,
		namespaces:       cluster.TableOf[*corev1.Namespace](c),
		countTerminating: countTerminating,
		limit:            ledgerLimit,
		pods:             newPopulation(),
		counters:         map[string]*counter{},
		index:            newSelectorIndex[*counter](),
		layouts:          map[string]*layout{},
	}
}

// counter finds or builds a counter. It fails if a selector is malformed.
func (l *ledger) counter(pods selection, nodes *layoutSpec) (*counter, error) {
	l.key = l.key[:0].layout(nodes)
	layoutEnd := len(l.key)
	for i := range pods {
		l.key = l.key.podSelector(&pods[i])
	}
	c := l.counters[string(l.key)]
	if c == nil {
		for i := range pods {
			if err := pods[i].validate(); err != nil {
				return nil, err
			}
		}
		c = &counter{selection: pods, key: string(l.key), layoutKey: string(l.key[:layoutEnd])}
		l.open(c, nodes)
	}
	l.uses++
	c.lastUsed = l.uses
	return c, nil
}

func (l *ledger) open(c *counter, nodes *layoutSpec) {
	if !l.observing {
		l.observing = true
		l.cluster.Observe(l)
		l.namespaces.OnChange(l.namespaceChanged)
	}
	if c.layout = l.layouts[c.layoutKey]; c.layout == nil {
		c.layout = newLayout(l.cluster, nodes)
		l.layouts[c.layoutKey] = c.layout
	}
	c.layout.users++
	for cohort := range l.pods.candidates(c.selection) {
		if c.selection.holds(cohort.shape, l.namespaces) {
			for node, pods := range cohort.nodes {
				c.count(node, pods)
			}
		}
	}
	l.counters[c.key] = c
	l.index.add(c, c.selection)
}

// trim evicts the counters longest unused. Call it before a pod asks for its own, which it thus spares.
func (l *ledger) trim() {
	if l.size() <= l.limit {
		return
	}
	byAge := slices.SortedFunc(maps.Values(l.counters), func(a, b *counter) int { return cmp.Compare(a.lastUsed, b.lastUsed) })
	// Going well below the limit spreads the cost of sorting over many pods.
	for i := 0; l.size() > l.limit*3/4; i++ {
		l.evict(byAge[i])
	}
}

func (l *ledger) size() int { return len(l.counters) + layoutCost*len(l.layouts) }

func (l *ledger) evict(c *counter) {
	l.evictions++
	delete(l.counters, c.key)
	l.index.remove(c)
	if c.layout.users--; c.layout.users == 0 {
		delete(l.layouts, c.layoutKey)
	}
}

// namespaceChanged evicts the counters that gain or lose the namespace.
func (l *ledger) namespaceChanged(old, namespace *corev1.Namespace) {
	if !relabelled(old, namespace) {
		return
	}
	flips := func(s podSelector) bool { return s.selectsNamespace(old) != s.selectsNamespace(namespace) }
	for _, c := range l.counters {
		if slices.ContainsFunc(c.selection, flips) {
			l.evict(c)
		}
	}
}

func relabelled(old, namespace *corev1.Namespace) bool {
	return old == nil || namespace == nil || !maps.Equal(old.Labels, namespace.Labels)
}

func (l *ledger) PodPlaced(pod *cluster.Pod)  { l.move(pod, +1) }
func (l *ledger) PodRemoved(pod *cluster.Pod) { l.move(pod, -1) }

func (l *ledger) NodeJoined(node cluster.NodeID) {
	for _, layout := range l.layouts {
		layout.join(node)
	}
	for _, pod := range l.cluster.Pods(node) {
		l.count(pod, +1)
	}
}

func (l *ledger) NodeLeaving(node cluster.NodeID) {
	for _, pod := range l.cluster.Pods(node) {
		l.count(pod, -1)
	}
	for _, layout := range l.layouts {
		layout.leave(node)
	}
}

func (l *ledger) sees(pod *cluster.Pod) bool { return l.countTerminating || !pod.Terminating }

func (l *ledger) move(pod *cluster.Pod, delta int32) {
	if l.sees(pod) {
		l.pods.add(pod, delta)
		l.count(pod, delta)
	}
}

func (l *ledger) count(pod *cluster.Pod, delta int32) {
	if !l.sees(pod) {
		return
	}
	for c := range l.index.candidates(pod.Shape) {
		if c.selection.holds(pod.Shape, l.namespaces) {
			c.count(pod.Node, delta)
		}
	}
}
