package schedperf

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/yamldoc"
)

// checkStrategies leaves op with the one strategy that upstream would apply.
func (c *converter) checkStrategies(at yamldoc.Value, op *createNodesOp) error {
	if op.Allocatable != nil && (op.Labelled != nil || op.Unique != nil) || op.Labelled != nil && op.Unique != nil {
		c.note("The op at %s has several node strategies. As upstream does, only the first of nodeAllocatableStrategy, labelNodePrepareStrategy and uniqueNodeLabelStrategy is applied.", at.Position())
		if op.Unique = nil; op.Allocatable != nil {
			op.Labelled = nil
		}
	}
	switch {
	case op.Labelled != nil && (op.Labelled.LabelKey == "" || len(op.Labelled.LabelValues) == 0):
		return refuse(at.Key("labelNodePrepareStrategy"), "labelNodePrepareStrategy needs labelKey and labelValues")
	case op.Unique != nil && op.Unique.LabelKey == "":
		return refuse(at.Key("uniqueNodeLabelStrategy"), "uniqueNodeLabelStrategy needs labelKey")
	}
	return nil
}

// group is the nodes of an op that make one pool.
type group struct {
	pool    profile.Pool
	members []node
}

func newGroup(shape *profile.Pool, members []node) *group {
	g := &group{*shape, members}
	g.pool.Nodes, g.pool.Resources, g.pool.Labels = len(members), maps.Clone(shape.Resources), map[string]string{}
	maps.Copy(g.pool.Labels, shape.Labels)
	return g
}

// group sorts nodes into pools by their shapes, and by the label whose values they take in turn.
func (c *converter) group(at yamldoc.Value, s *source, nodes []node, op createNodesOp) ([]*group, error) {
	key, values := "", []string{""}
	if op.Labelled != nil {
		key, values = op.Labelled.LabelKey, op.Labelled.LabelValues
	}
	valueOf := func(i int) string { return values[i%len(values)] }
	all := make([]*profile.Pool, len(nodes))
	for i := range nodes {
		if all[i] = nodes[i].shape; key == corev1.LabelHostname {
			nodes[i].hostname = valueOf(i)
		}
	}
	if key == corev1.LabelHostname {
		key, values = "", []string{""}
	}
	shapeOf, firsts := shapes(all)
	one, numbered := all[0], false
	if len(firsts) != 1 {
		one = numberedShape(s, all)
		numbered = one != nil
	}
	areZones := key == corev1.LabelTopologyZone && len(slices.Compact(slices.Sorted(slices.Values(values)))) == len(values)
	switch {
	case one != nil && areZones:
		g := newGroup(one, nodes)
		g.pool.Zones = values
		delete(g.pool.Labels, key)
		return []*group{g}, nil
	case numbered: // Splitting would start {index} anew.
		g := newGroup(one, nodes)
		if key != "" {
			setNodeLabel(&g.pool, key, valueOf)
		}
		return []*group{g}, nil
	case firsts == nil:
		return nil, refuse(at, "%s makes more than %d kinds of node, and not only by a plain {{.Index}} in labels and resource names: make fewer kinds", s.path, maxShapes)
	}

	type kind struct {
		shape int
		value string
	}
	var groups []*group
	byKind, previous, inTurn := map[kind]*group{}, kind{}, false
	for i, n := range nodes {
		k := kind{shapeOf[i], valueOf(i)}
		g, seen := byKind[k]
		if !seen {
			g = newGroup(n.shape, nil)
			if byKind[k], groups = g, append(groups, g); key != "" {
				g.pool.Labels[key] = k.value
			}
		}
		inTurn = inTurn || seen && k != previous
		g.members, previous = append(g.members, n), k
		g.pool.Nodes++
	}
	if inTurn {
		c.note("The kinds of node that the op at %s makes in turn are a pool each, and so come one kind after another.", at.Position())
	}
	return groups, nil
}

// numberedShape returns the shape with {index} that gives every one of all, or nil.
func numberedShape(s *source, all []*profile.Pool) *profile.Pool {
	marked, _, err := object(s, marker, readNode)
	if err != nil {
		return nil
	}
	pattern := withPlaceholder(marked.shape)
	for i, shape := range all {
		if pattern == nil || !alike(pattern.Node(i), shape.Node(i)) || !maps.Equal(imageSizes(pattern), imageSizes(shape)) {
			return nil
		}
	}
	return pattern
}

func imageSizes(pool *profile.Pool) map[string]int64 {
	sizes := map[string]int64{}
	for image, size := range pool.Images {
		sizes[image] = size.Value()
	}
	return sizes
}

// applyUnsplit applies the strategies that never split a pool.
func (c *converter) applyUnsplit(pool *profile.Pool, op createNodesOp) {
	if op.Unique != nil && op.Unique.LabelKey != corev1.LabelHostname { // Each node has its own hostname already.
		pool.Labels[op.Unique.LabelKey] = pool.Name + "-" + profile.IndexPlaceholder
	}
	if op.Allocatable == nil {
		return
	}
	offer(pool, op.Allocatable.NodeAllocatable)
	pool.VolumeLimits = map[string]int32{}
	for driver, volumes := range op.Allocatable.CSINodeAllocatable {
		if volumes.Count != nil {
			pool.VolumeLimits[driver] = *volumes.Count
		}
	}
	if len(op.Allocatable.MigratedPlugins) > 0 {
		c.note("migratedPlugins is left out: in Kubernetes 1.34, in-tree volumes count against their CSI driver's limit without it.")
	}
}
