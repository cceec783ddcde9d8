package moving

import (
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	nodeCordon          = protofield.In[corev1.Node]("spec.unschedulable")
	nodeConditions      = protofield.In[corev1.Node]("status.conditions")
	nodeConditionType   = protofield.In[corev1.NodeCondition]("type")
	nodeConditionStatus = protofield.In[corev1.NodeCondition]("status")
)

type nodeState struct{ exists, ready, cordoned bool }

func (n nodeState) usable() bool { return n.exists && n.ready && !n.cordoned }

type clusterSize struct{ nodes, usable int }

type node struct {
	name, pool, zone string
	nodeState
	// stored is nil until the node has been seen.
	stored *stored
	pods   map[*pod]struct{}
	// It is paid for from since, when its boot began or it was first seen, until it was deleted. Either may be never.
	since, until time.Duration

	// These are set before the request that brings them about, since the pods' watch may show its effects before the nodes' does.
	failed, removed bool
	// evicting says that it has been failed for longer than its step's toleration.
	evicting bool
	// inOutage outlasts failed until the node has been made reachable, so that no second failure's requests overtake that.
	inOutage bool
	claimed  bool

	// writing guards written, which is nil until the stage changes the node's spec.
	writing sync.Mutex
	written *nodeSpec
}

func (n *node) down() bool { return n.failed || n.removed }

func (s *Stage) node(name string) *node {
	n := s.nodes[name]
	if n == nil {
		n = &node{name: name, pods: map[*pod]struct{}{}, since: never, until: never}
		s.nodes[name] = n
	}
	return n
}

func (s *Stage) seeNode(change watch.EventType, object []byte) {
	n := s.node(string(protofield.Name.Bytes(object)))
	if change == watch.Deleted {
		s.moveNode(n, nodeState{})
		return
	}
	pool, _ := protofield.Labels.Lookup(object, profile.PoolLabel)
	zone, _ := protofield.Labels.Lookup(object, corev1.LabelTopologyZone)
	n.pool, n.zone, n.stored = string(pool), string(zone), store(object)
	next := nodeState{exists: true, ready: true, cordoned: nodeCordon.Bool(object)}
	for condition := range nodeConditions.Each(object) {
		if string(nodeConditionType.Bytes(condition)) == string(corev1.NodeReady) {
			next.ready = string(nodeConditionStatus.Bytes(condition)) == string(corev1.ConditionTrue)
		}
	}
	s.moveNode(n, next)
}

func (s *Stage) relistNodes(listed [][]byte) {
	kept := map[string]bool{}
	for _, object := range listed {
		kept[string(protofield.Name.Bytes(object))] = true
		s.seeNode(watch.Modified, object)
	}
	for name, n := range s.nodes {
		if !kept[name] {
			s.moveNode(n, nodeState{})
		}
	}
}

func (s *Stage) moveNode(n *node, next nodeState) {
	before, now := n.nodeState, s.clock()
	if before == next {
		return
	}
	n.nodeState = next
	s.changes++
	if next.exists {
		n.since, n.until = min(n.since, now), never
	} else {
		n.until = now
	}
	s.size.nodes += oneIf(next.exists) - oneIf(before.exists)
	s.size.usable += oneIf(next.usable()) - oneIf(before.usable())
	s.sizes.add(now, s.size)
}

// reviewPodsOn follows a change to whether the node is down. It wants the lock.
func (s *Stage) reviewPodsOn(n *node) {
	now := s.clock()
	for p := range n.pods {
		if d := p.group.deployment; d != nil {
			d.review(p, now)
		}
	}
}

// Claim keeps other steps and controllers off a node until release. It fails for one that is claimed, failed or gone.
func (s *Stage) Claim(node string) (release func(), ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := s.nodes[node]
	if n == nil || !n.exists || n.claimed || n.down() {
		return func() {}, false
	}
	n.claimed = true
	return func() { s.release(n) }, true
}

func (s *Stage) release(nodes ...*node) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range nodes {
		n.claimed = false
	}
}
