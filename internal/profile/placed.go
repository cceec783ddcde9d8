package profile

import (
	"maps"
	"slices"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

func (l *loader) placements() {
	list := l.root.At("cluster.placed")
	if !atMostEntries(list, len(l.Cluster.Placed), maxPlacements) {
		return
	}
	pools, templates := l.poolsByName(), l.templateNames()
	poolNames := slices.Sorted(maps.Keys(pools))
	for i := range l.Cluster.Placed {
		at, placement := list.Index(i), &l.Cluster.Placed[i]
		placement.Position = at.Position()
		if _, known := l.Templates[placement.Template]; !known {
			oneOf(at.Key("template"), "template", placement.Template, templates)
		}
		for j, name := range placement.Pools {
			if pools[name] == nil {
				oneOf(at.Key("pools").Index(j), "pool", name, poolNames)
			}
		}
		switch pods, perNode, on := at.Key("pods"), at.Key("perNode"), at.Key("on"); {
		case on.Exists() && !pods.Exists() && !perNode.Exists():
			l.checkOn(at, placement, pools)
		case on.Exists() || pods.Exists() == perNode.Exists():
			at.Problemf("give just one of pods (a total), perNode and on")
		case pods.Exists():
			within(pods, placement.Pods, 1, MaxPlaced)
		default:
			within(perNode, placement.PerNode, 1, maxPodsPerNode)
		}
		if started := at.Key("started"); started.Exists() {
			checkStarted(started, placement, pools)
		}
	}
}

func (l *loader) checkOn(at yamldoc.Value, placement *Placement, pools map[string]*Pool) {
	if len(placement.Pools) == 0 && len(l.Cluster.Pools) == 1 {
		placement.Pools = []string{l.Cluster.Pools[0].Name}
	}
	if len(placement.Pools) != 1 {
		at.Key("pools").Problemf("on numbers the nodes of one pool: name just that one")
	} else if pool := pools[placement.Pools[0]]; pool != nil {
		checkNodeNumbers(at.Key("on"), placement.On, pool)
		pool.tiled = true
	}
}

func checkStarted(list yamldoc.Value, placement *Placement, pools map[string]*Pool) {
	pods := len(placement.On)
	if placement.PerNode == 1 && len(placement.Pools) == 1 && pools[placement.Pools[0]] != nil {
		pool := pools[placement.Pools[0]]
		pods, pool.tiled = pool.Nodes, true
	}
	switch i := slices.IndexFunc(placement.Started, func(rank int) bool { return rank < 0 || rank > MaxPlaced }); {
	case pods == 0:
		list.Problemf("goes with on, or with perNode: 1 in one named pool that has nodes: remove it")
	case len(placement.Started) != pods:
		list.Problemf("has %d entries for %d pods: give one for each", len(placement.Started), pods)
	case i >= 0:
		within(list.Index(i), placement.Started[i], 0, MaxPlaced)
	}
}
