package audit

import (
	"hash/maphash"
	"iter"
	"maps"
	"slices"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
)

const (
	storeDiffers kind = "stored state differs"
	lostPod      kind = "lost pod"
	offeredTwice kind = "offered twice"
	strangePod   kind = "unknown pod"
	watchDiffers kind = "watch differs"
)

// checkStored compares what etcd holds with the end of the history. It uses up the digests.
func (r *replay) checkStored(stored iter.Seq2[journal.Change, error]) error {
	for object, err := range stored {
		if err != nil {
			return err
		}
		switch digest, exists := r.digests[object.Key]; {
		case !exists:
			r.add(storeDiffers, "%s is stored, but does not exist at the end of the history", object.Key)
		case digest != maphash.Bytes(r.seed, object.Object):
			r.add(storeDiffers, "%s is not stored as the history left it", object.Key)
		}
		delete(r.digests, object.Key)
	}
	for _, key := range slices.Sorted(maps.Keys(r.digests)) {
		r.add(storeDiffers, "%s exists at the end of the history, but is not stored", key)
	}
	return nil
}

func (r *replay) checkOffers(evidence Evidence) {
	for offer := range evidence.Offered {
		key := keyspace.Key(podResource, offer.Namespace, offer.Name)
		p := r.pods[key]
		if p == nil {
			if !evidence.CutShort || offer.SeenOn != "" {
				r.add(lostPod, "%s was offered, but never created", key)
			}
			continue
		}
		boundUnwatched := offer.SeenOn == "" && p.firstBound+evidence.Unwatched > evidence.Head
		if p.offered {
			r.add(offeredTwice, "%s is counted as more than one pod", key)
		} else if !boundUnwatched && offer.SeenOn != p.firstNode.nameOrEmpty() {
			r.add(watchDiffers, "%s was seen %s, but is %s in the history", key, whereabouts(offer.SeenOn), whereabouts(p.firstNode.nameOrEmpty()))
		}
		p.offered = true
	}
}

// checkStrangers comes after checkOffers.
func (r *replay) checkStrangers(placed func(namespace, name string) bool) {
	var strangers []keyspace.ObjectKey
	for key, p := range r.pods {
		if _, namespace, name := key.Split(); !p.offered && !p.replica && !placed(namespace, name) {
			strangers = append(strangers, key)
		}
	}
	slices.Sort(strangers)
	for _, key := range strangers {
		r.add(strangePod, "%s was neither offered nor placed beforehand", key)
	}
}

func whereabouts(node string) string {
	if node == "" {
		return "unbound"
	}
	return "on " + node
}
