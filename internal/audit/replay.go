package audit

import (
	"hash/maphash"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

const (
	versionGap       kind = "gap in the history"
	versionRepeat    kind = "repeated version"
	wrongEnd         kind = "history does not end at the head"
	impossibleChange kind = "impossible change"
	createdTwice     kind = "created twice"
)

const podResource, nodeResource, namespaceResource = "pods", "nodes", "namespaces"

// replay is the cluster as of the last change applied. It keeps no object whole.
type replay struct {
	findings
	version uint64
	// incomplete says that changes are missing, any of which might excuse a binding.
	incomplete bool
	// heedsMarks says that a binding with fakeapi's mark is judged in commit order.
	heedsMarks bool

	// digests has a hash of each object that exists.
	digests map[keyspace.ObjectKey]uint64
	seed    maphash.Seed
	// pods and nodes remember the deleted ones too.
	pods        map[keyspace.ObjectKey]*pod
	podsByAge   []*pod
	nodes       map[string]*node
	nodeChanges moments
	news        news
	lineage     lineage
	// namespaces has every set of labels that each has had.
	namespaces map[string][]labels.Set
	storage    *storage
	evictions  []eviction

	demands    demandCache
	identities identityCache
}

func newReplay(unchecked func(schedulerName string) Unchecked) *replay {
	return &replay{
		findings:   findings{counts: map[kind]int{}},
		version:    journal.FirstVersion - 1,
		digests:    map[keyspace.ObjectKey]uint64{},
		seed:       maphash.MakeSeed(),
		pods:       map[keyspace.ObjectKey]*pod{},
		nodes:      map[string]*node{},
		namespaces: map[string][]labels.Set{},
		storage:    newStorage(),
		lineage:    lineage{sets: map[string]bool{}},
		demands:    demandCache{bySpec: map[string]*demand{}, unchecked: unchecked},
		identities: identityCache{known: map[string]*identity{}},
	}
}

func (r *replay) apply(change journal.Change) error {
	if !r.advance(change) || !r.store(change) {
		return nil
	}
	switch change.Key.Resource() {
	case podResource:
		return r.applyToPod(change)
	case nodeResource:
		return r.applyToNode(change)
	case namespaceResource:
		return r.applyToNamespace(change)
	case "replicasets":
		r.lineage.noteReplicaSet(change)
	case "csinodes":
		r.news.add(change.Version)
	}
	return r.storage.apply(change)
}

// decodeState returns what extract keeps of the object that a change leaves, or nil if it leaves none.
func decodeState[Object, State any, P interface {
	*Object
	Unmarshal([]byte) error
}](change journal.Change, extract func(P) *State) (*State, error) {
	object := P(new(Object))
	if err := object.Unmarshal(change.Object); err != nil || change.Op == journal.Deleted {
		return nil, err
	}
	return extract(object), nil
}

// advance moves on to the change's version, unless that has passed.
func (r *replay) advance(change journal.Change) bool {
	if change.Version <= r.version {
		r.add(versionRepeat, "version %d (%s) comes after version %d", change.Version, change.Key, r.version)
		return false
	}
	if change.Version > r.version+1 {
		r.add(versionGap, "nothing lies between versions %d and %d", r.version, change.Version)
		r.incomplete = true
	}
	r.version = change.Version
	return true
}

// store records what the change leaves at its key, and says whether it had any effect.
func (r *replay) store(change journal.Change) bool {
	_, exists := r.digests[change.Key]
	switch change.Op {
	case journal.Created:
		// A node may come back. A pod that does was delivered twice, unless the server drew its name.
		if exists || r.pods[change.Key] != nil && !r.lineage.isReplica(change) {
			r.add(createdTwice, "version %d creates %s again", change.Version, change.Key)
		}
	case journal.Updated:
		if !exists {
			r.add(impossibleChange, "version %d updates %s, which does not exist", change.Version, change.Key)
		}
	case journal.Deleted:
		if !exists {
			r.add(impossibleChange, "version %d deletes %s, which does not exist", change.Version, change.Key)
		}
		delete(r.digests, change.Key)
		return exists
	default:
		r.add(impossibleChange, "version %d applies the unknown operation %d to %s", change.Version, change.Op, change.Key)
		return false
	}
	r.digests[change.Key] = maphash.Bytes(r.seed, change.Object)
	return true
}

func (r *replay) checkHead(head uint64) {
	if head != r.version {
		r.add(wrongEnd, "it ends at version %d, and the head is at %d", r.version, head)
	}
}
