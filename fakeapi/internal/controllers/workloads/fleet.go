package workloads

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// fleet is a DaemonSet's pods by node, for one template.
type fleet struct {
	key    keyspace.ObjectKey
	hash   string
	pod    daemonPod
	byNode map[string][]*member
	// unsettled has the nodes that have changed, or still need a write.
	unsettled map[string]bool
	counted   map[string]nodeCount
	total     nodeCount
	// These have the pods of an earlier template by node.
	outdatedReady, outdatedUnready map[string]*member
}

type nodeCount struct{ desired, current, misscheduled, ready, updated int32 }

func (n *nodeCount) add(other nodeCount, step int32) {
	n.desired += step * other.desired
	n.current += step * other.current
	n.misscheduled += step * other.misscheduled
	n.ready += step * other.ready
	n.updated += step * other.updated
}

func newFleet(key keyspace.ObjectKey, hash string, pod daemonPod, b *brood, nodes map[string]*corev1.Node) *fleet {
	f := &fleet{
		key: key, hash: hash, pod: pod, byNode: map[string][]*member{}, unsettled: map[string]bool{}, counted: map[string]nodeCount{},
		outdatedReady: map[string]*member{}, outdatedUnready: map[string]*member{},
	}
	for name := range nodes {
		f.unsettled[name] = true
	}
	for _, m := range b.all {
		f.file(m, true)
	}
	return f
}

func (f *fleet) file(m *member, joins bool) {
	node := m.target()
	f.unsettled[node] = true
	if joins {
		f.byNode[node] = append(f.byNode[node], m)
	} else if f.byNode[node] = slices.DeleteFunc(f.byNode[node], func(other *member) bool { return other == m }); len(f.byNode[node]) == 0 {
		delete(f.byNode, node)
	}
}

// survey counts the unsettled nodes again, and returns those that lack a pod, and the pods that must go.
func (f *fleet) survey(nodes map[string]*corev1.Node) (vacant []string, doomed []*member) {
	for name := range f.unsettled {
		gets, keeps := f.pod.fits(nodes[name])
		pods := f.byNode[name]
		slices.SortFunc(pods, oldestFirst)
		var kept *member
		doomedBefore := len(doomed)
		for _, m := range pods {
			if m.active() && keeps && kept == nil {
				kept = m
			} else if !m.terminating {
				doomed = append(doomed, m)
			}
		}
		f.count(name, gets, kept)
		// A terminating pod may hold a port or a path that its successor needs.
		if gets && len(pods) == 0 {
			vacant = append(vacant, name)
		} else if len(doomed) == doomedBefore {
			delete(f.unsettled, name)
		}
	}
	slices.Sort(vacant)
	return vacant, doomed
}

func (f *fleet) count(node string, gets bool, pod *member) {
	f.total.add(f.counted[node], -1)
	delete(f.outdatedReady, node)
	delete(f.outdatedUnready, node)
	var n nodeCount
	switch {
	case gets && pod != nil:
		n.desired, n.current = 1, 1
		outdated := f.outdatedUnready
		if pod.ready {
			n.ready, outdated = 1, f.outdatedReady
		}
		if registry.StoredLabels(pod.pod).Get(appsv1.DefaultDaemonSetUniqueLabelKey) == f.hash {
			n.updated = 1
		} else {
			outdated[node] = pod
		}
	case gets:
		n.desired = 1
	case pod != nil:
		n.misscheduled = 1
	}
	f.total.add(n, +1)
	if f.counted[node] = n; n == (nodeCount{}) {
		delete(f.counted, node)
	}
}

// toReplace returns the outdated pods that are not ready, and up to spare of the others.
func (f *fleet) toReplace(spare int) (pods []*member) {
	for _, m := range f.outdatedUnready {
		pods = append(pods, m)
	}
	for _, m := range f.outdatedReady {
		if spare--; spare < 0 {
			break
		}
		pods = append(pods, m)
	}
	return pods
}
