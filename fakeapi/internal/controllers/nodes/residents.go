package nodes

import (
	"github.com/podstorm/podstorm/fakeapi/internal/controllers/stored"
	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// residents has the pods that are bound to each node.
type residents map[string]map[keyspace.ObjectKey]bool

// follow returns the node that the pod is on now, if any.
func (r residents) follow(c reconcile.Change) string {
	before, after := stored.Node(c.Before), stored.Node(c.After)
	switch {
	case before == after:
	case after == "":
		if delete(r[before], c.Key); len(r[before]) == 0 {
			delete(r, before)
		}
	case r[after] == nil:
		r[after] = map[keyspace.ObjectKey]bool{c.Key: true}
	default:
		r[after][c.Key] = true
	}
	return after
}
