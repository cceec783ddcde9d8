package cluster

import (
	"strconv"

	corev1 "k8s.io/api/core/v1"
)

// ValueID numbers the values of one label key from 1, densely and for good.
// For a topology key it identifies the domain, and can index a counter.
type ValueID int32

// NoValue marks a node without the label.
const NoValue ValueID = 0

// Label is one node label, interned.
type Label struct {
	// Values is indexed by NodeID.
	Values []ValueID

	key     string
	ids     map[string]ValueID
	numbers []number // by ValueID
}

type number struct {
	value int64
	ok    bool
}

// Label returns the column for a key. It is built on first use and kept up to date afterwards.
func (c *Cluster) Label(key string) *Label {
	if label, ok := c.labels[key]; ok {
		return label
	}
	label := &Label{Values: make([]ValueID, len(c.slots)), key: key, ids: map[string]ValueID{}, numbers: []number{{}}}
	for _, id := range c.Order() {
		label.write(id, c.Node(id))
	}
	c.labels[key] = label
	return label
}

// Lookup finds a value that some node has or had.
func (l *Label) Lookup(text string) (ValueID, bool) {
	id, ok := l.ids[text]
	return id, ok
}

// Number returns the value as an integer, if it is one.
func (l *Label) Number(id ValueID) (int64, bool) { return l.numbers[id].value, l.numbers[id].ok }

func (l *Label) write(id NodeID, node *corev1.Node) {
	text, ok := node.Labels[l.key]
	if !ok {
		l.Values[id] = NoValue
		return
	}
	value, known := l.ids[text]
	if !known {
		value = ValueID(len(l.numbers))
		n, err := strconv.ParseInt(text, 10, 64)
		l.ids[text], l.numbers = value, append(l.numbers, number{n, err == nil})
	}
	l.Values[id] = value
}
