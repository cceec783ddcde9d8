package cluster

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
)

// TaintSetID numbers the distinct lists of taints, densely and for good.
type TaintSetID int32

// NoTaints is the empty list.
const NoTaints TaintSetID = 0

// Taints interns the nodes' taints, which whole pools tend to share.
type Taints struct {
	Nodes []TaintSetID     // by NodeID
	Sets  [][]corev1.Taint // by TaintSetID

	ids map[string]TaintSetID
}

func newTaints() Taints {
	return Taints{Sets: [][]corev1.Taint{NoTaints: nil}, ids: map[string]TaintSetID{"": NoTaints}}
}

func (t *Taints) intern(taints []corev1.Taint) TaintSetID {
	var key []byte
	for _, taint := range taints {
		key = fmt.Appendf(key, "%q%q%q", taint.Key, taint.Value, taint.Effect)
	}
	id, ok := t.ids[string(key)]
	if !ok {
		id = TaintSetID(len(t.Sets))
		t.ids[string(key)], t.Sets = id, append(t.Sets, taints)
	}
	return id
}
