package audit

import (
	"math"
	"slices"
	"sort"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/protofield"
)

var creationSecondField = append(protofield.In[corev1.Pod]("metadata.creationTimestamp"), 1)

// NodeLag is how late a scheduler may hear of changes to nodes, which reach it on another watch than pods do.
type NodeLag struct {
	// Longest is 0 where nodes stand still.
	Longest time.Duration
	// After is a version up to which the scheduler knew the nodes from the start.
	After uint64
}

// news dates the changes to nodes. The history has no clock, but its pods have creation times.
type news struct {
	NodeLag
	// changes are the versions, after After, at which a node or its CSINode changed.
	changes []uint64
	// seconds has the last pod that was created in each.
	seconds []dated
}

type dated struct {
	second  int64
	version uint64
}

func (n *news) add(version uint64) {
	if n.Longest > 0 && version > n.After {
		n.changes = append(n.changes, version)
	}
}

// heardBy is the version up to which a scheduler that sees this new pod has heard of everything.
func (n *news) heardBy(creation journal.Change) uint64 {
	if n.Longest == 0 {
		return creation.Version
	}
	stamp, _ := protowire.ConsumeVarint(creationSecondField.Bytes(creation.Object))
	switch now, last := int64(stamp), len(n.seconds)-1; {
	case last < 0 || now > n.seconds[last].second:
		n.seconds = append(n.seconds, dated{now, creation.Version})
	case now == n.seconds[last].second:
		n.seconds[last].version = creation.Version
	}
	// Times are rounded down, so the second that lies Longest back is not yet old enough.
	recent := int64(stamp) - int64(math.Ceil(n.Longest.Seconds()))
	var old uint64
	if i := sort.Search(len(n.seconds), func(i int) bool { return n.seconds[i].second >= recent }); i > 0 {
		old = n.seconds[i-1].version
	}
	if first, _ := slices.BinarySearch(n.changes, old); first < len(n.changes) {
		return n.changes[first] - 1
	}
	return creation.Version
}

// stretch is a part of the history, with the pods that were surely decided in it.
type stretch struct {
	window
	pods []*pod
}

// divide groups pods by the changes to nodes that their decisions fell between. It leaves out those that span the whole.
// The cuts are few, which bounds the work, and the same for all workloads, which then share layouts.
func (n *news) divide(pods []*pod, whole window) (stretches []stretch) {
	const parts = 12
	if len(n.changes) == 0 {
		return nil
	}
	var cuts []uint64
	for i := range parts + 1 {
		cuts = append(cuts, n.changes[i*(len(n.changes)-1)/parts])
	}
	known := map[window]int{}
	for _, p := range pods {
		w := whole
		for _, cut := range cuts {
			if cut <= p.window().from {
				w.from = max(w.from, cut)
			} else if cut > p.arrived {
				w.to = min(w.to, cut-1)
			}
		}
		if w == whole {
			continue
		}
		if _, found := known[w]; !found {
			known[w], stretches = len(stretches), append(stretches, stretch{window: w})
		}
		stretches[known[w]].pods = append(stretches[known[w]].pods, p)
	}
	return stretches
}
