// Package cluster is the scheduler's view of nodes and the pods on them, laid
// out as arrays indexed by NodeID so that plugins can sweep a batch of nodes.
//
// Nothing here is safe for concurrent use. The slices that it hands out are
// read-only, and valid until the next node is added.
package cluster

import (
	"maps"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
)

// NodeID indexes the per-node arrays. It is reused once its node and that node's pods are gone.
type NodeID int32

// NoNode is the NodeID of a pod that is not placed.
const NoNode NodeID = -1

// Cluster holds nodes, placed and nominated pods, and supporting objects.
type Cluster struct {
	slots  []slot
	byName map[string]NodeID
	free   []NodeID
	order  zoneOrder

	cordoned  []bool
	taints    Taints
	census    Census
	resources map[corev1.ResourceName]*Resource
	labels    map[string]*Label

	priorities  priorities
	nominations map[types.UID]NodeID
	stores      map[reflect.Type]*store

	shapes    shapeCache
	observers []Observer
}

// slot outlives or precedes its node (object is nil) while pods name that
// node, because nodes and pods arrive on separate watches.
type slot struct {
	name     string
	object   *corev1.Node
	pods     []*Pod
	nominees []*Pod
}

// Census counts what is rare in most clusters, so that a plugin can tell when it has nothing to do.
type Census struct {
	Cordoned   int // nodes
	HardTaints int // NoSchedule and NoExecute
	SoftTaints int // PreferNoSchedule
}

// New returns an empty Cluster.
func New() *Cluster {
	return &Cluster{
		byName:    map[string]NodeID{},
		taints:    newTaints(),
		resources: map[corev1.ResourceName]*Resource{},
		labels:    map[string]*Label{},

		nominations: map[types.UID]NodeID{},
		stores:      map[reflect.Type]*store{},
	}
}

// Lookup finds an existing node by name.
func (c *Cluster) Lookup(name string) (NodeID, bool) {
	if id, ok := c.byName[name]; ok && c.slots[id].object != nil {
		return id, true
	}
	return NoNode, false
}

// Name returns the node's name.
func (c *Cluster) Name(id NodeID) string { return c.slots[id].name }

// Node returns the node's object, or nil if only pods name it.
func (c *Cluster) Node(id NodeID) *corev1.Node { return c.slots[id].object }

// Pods returns the pods placed on the node. Place and Remove reorder it.
func (c *Cluster) Pods(id NodeID) []*Pod { return c.slots[id].pods }

// Order returns the existing nodes in kube-scheduler's search order.
func (c *Cluster) Order() []NodeID { return c.order.nodes() }

// Cordoned returns every node's spec.unschedulable.
func (c *Cluster) Cordoned() []bool { return c.cordoned }

// Taints returns every node's taints.
func (c *Cluster) Taints() *Taints { return &c.taints }

// Census returns the current counts.
func (c *Cluster) Census() Census { return c.census }

// SetNode adds or updates a node, which must not be modified afterwards. It
// returns the object that it replaces, if any.
func (c *Cluster) SetNode(node *corev1.Node) (id NodeID, old *corev1.Node) {
	id = c.slotFor(node.Name)
	old = c.slots[id].object
	rejoins := old == nil || !maps.Equal(old.Labels, node.Labels) || c.taints.intern(node.Spec.Taints) != c.taints.Nodes[id] ||
		!slices.EqualFunc(old.Status.Images, node.Status.Images, sameImage)
	if old != nil && rejoins {
		c.announce(Observer.NodeLeaving, id)
	}
	c.write(id, node)
	if rejoins {
		c.announce(Observer.NodeJoined, id)
	}
	return id, old
}

func sameImage(a, b corev1.ContainerImage) bool {
	return a.SizeBytes == b.SizeBytes && slices.Equal(a.Names, b.Names)
}

// DeleteNode removes a node and returns its object, or nil if there is none.
// Its pods stay until they are removed themselves.
func (c *Cluster) DeleteNode(name string) *corev1.Node {
	id, ok := c.Lookup(name)
	if !ok {
		return nil
	}
	old := c.slots[id].object
	c.announce(Observer.NodeLeaving, id)
	c.write(id, nil)
	c.releaseIfUnused(id)
	return old
}

// write spreads node over the arrays; nil blanks the slot.
func (c *Cluster) write(id NodeID, node *corev1.Node) {
	c.order.update(id, c.slots[id].object, node)
	c.slots[id].object = node
	if node == nil {
		node = &corev1.Node{}
	}

	c.count(id, -1)
	c.cordoned[id], c.taints.Nodes[id] = node.Spec.Unschedulable, c.taints.intern(node.Spec.Taints)
	c.count(id, +1)

	for _, label := range c.labels {
		label.write(id, node)
	}
	for _, resource := range c.resources {
		resource.Allocatable[id] = 0
	}
	for name, quantity := range node.Status.Allocatable {
		c.Resource(name).Allocatable[id] = min(amount(name, quantity), maxAllocatable)
	}
}

func (c *Cluster) count(id NodeID, sign int) {
	if c.cordoned[id] {
		c.census.Cordoned += sign
	}
	for _, taint := range c.taints.Sets[c.taints.Nodes[id]] {
		switch taint.Effect {
		case corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute:
			c.census.HardTaints += sign
		case corev1.TaintEffectPreferNoSchedule:
			c.census.SoftTaints += sign
		}
	}
}

func (c *Cluster) slotFor(name string) NodeID {
	if id, ok := c.byName[name]; ok {
		return id
	}
	if len(c.free) == 0 {
		c.grow()
	}
	id := c.free[len(c.free)-1]
	c.free = c.free[:len(c.free)-1]
	c.slots[id].name, c.byName[name] = name, id
	return id
}

func (c *Cluster) grow() {
	c.free = append(c.free, NodeID(len(c.slots)))
	c.slots = append(c.slots, slot{})
	c.cordoned = append(c.cordoned, false)
	c.taints.Nodes = append(c.taints.Nodes, NoTaints)
	for _, resource := range c.resources {
		resource.grow(1)
	}
	for _, label := range c.labels {
		label.Values = append(label.Values, NoValue)
	}
}

func (c *Cluster) releaseIfUnused(id NodeID) {
	if s := &c.slots[id]; s.object == nil && len(s.pods) == 0 && len(s.nominees) == 0 {
		delete(c.byName, s.name)
		*s = slot{}
		c.free = append(c.free, id)
	}
}
