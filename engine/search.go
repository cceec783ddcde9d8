package engine

import (
	"slices"

	"github.com/podstorm/podstorm/engine/cluster"
)

const (
	minNodesSought = 100
	// minBatch keeps the search for the last few feasible nodes from going one node at a time.
	minBatch = 32
)

// NodesSought returns how many feasible nodes a search looks for among this
// many. A percentage of 0 selects kube-scheduler's adaptive default.
func NodesSought(nodes, percentage int) int {
	if nodes < minNodesSought {
		return nodes
	}
	if percentage <= 0 {
		percentage = max(5, 50-nodes/125)
	}
	return max(minNodesSought, nodes*min(percentage, 100)/100)
}

// sought is NodesSought for the profile. With nothing to score, any one node is as good as the best.
func (f *Framework) sought(nodes int) int {
	if len(f.scorers) == 0 {
		return 1
	}
	return NodesSought(nodes, f.percentage)
}

// findings are the outcome of a search. They are valid until the next one.
type findings struct {
	scope    scope
	feasible []cluster.NodeID
	// examined counts the feasible nodes kept and the rejections met on the way.
	examined int
	// advance is how far the shared start index moves.
	advance int
}

// search finds feasible nodes: the nominated one if it fits, otherwise a sample that begins at start.
func (f *Framework) search(pod *cluster.Pod, nominated string, start int, sought func(nodes int) int) findings {
	f.batch.rejections, f.feasible = f.batch.rejections[:0], f.feasible[:0]
	found := findings{scope: f.preFilter(pod)}
	if found.scope.refusal.status != nil {
		return found
	}
	nominee, isNominated := f.cluster.Lookup(nominated)
	if isNominated {
		if f.recheck(pod, &found.scope, nominee) == nil {
			found.feasible, found.examined = []cluster.NodeID{nominee}, 1
			return found
		}
		f.prepareAgain(pod, &found.scope)
	}

	nodes := f.candidates(&found.scope)
	if len(nodes) == 0 {
		return found
	}
	start %= len(nodes)
	found.examined = f.scan(pod, &found.scope, nodes, start, sought(len(nodes)))
	// kube-scheduler counts the nominated node's failure once, wherever the scan ends.
	if isNominated {
		if at := slices.Index(nodes, nominee); at >= 0 && (at-start+len(nodes))%len(nodes) >= found.examined {
			found.examined++
		}
	}
	found.feasible, found.advance = f.feasible, found.examined
	return found
}

func (f *Framework) candidates(s *scope) []cluster.NodeID {
	if s.narrowers == 0 {
		if f.within != nil {
			return f.within
		}
		return f.cluster.Order()
	}
	var nodes []cluster.NodeID
	for _, name := range s.only {
		if node, ok := f.cluster.Lookup(name); ok {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// scan wraps round nodes from start and collects feasible ones. Like
// kube-scheduler it stops only on meeting one more than it seeks, which it
// discards. It returns how many nodes come before that one.
func (f *Framework) scan(pod *cluster.Pod, s *scope, nodes []cluster.NodeID, start, sought int) int {
	for seen := 0; seen < len(nodes); {
		from, missing := (start+seen)%len(nodes), sought-len(f.feasible)
		run := nodes[from : from+min(max(missing+1, minBatch), len(nodes)-from, len(nodes)-seen)]
		f.filter(pod, s, &f.batch, run)
		passed := f.batch.Nodes
		if len(passed) > missing {
			f.feasible = append(f.feasible, passed[:missing]...)
			return seen + missing + slices.Index(run[missing:], passed[missing])
		}
		f.feasible = append(f.feasible, passed...)
		seen += len(run)
	}
	return len(nodes)
}

// searchError returns the first error that a plugin gave in place of a rejection.
func (f *Framework) searchError(found *findings) error {
	if r := found.scope.refusal; r.status != nil && !r.status.rejects() {
		return pluginError("PreFilter", r.plugin.name, r.status)
	}
	for _, r := range f.batch.rejections {
		if !r.status.rejects() {
			return pluginError("Filter", r.plugin.name, r.status)
		}
	}
	return nil
}
