package audit

import (
	"fmt"
	"iter"

	"github.com/podstorm/podstorm/internal/journal"
)

// Evidence is what a finished cell leaves behind. Each sequence is read once.
type Evidence struct {
	// History is every change, oldest first.
	History iter.Seq2[journal.Change, error]
	// Stored is the Key and Object of everything that exists at the end.
	Stored iter.Seq2[journal.Change, error]
	// Head is the version of the last change committed.
	Head uint64
	// Offered is the pods of the storm.
	Offered iter.Seq[Offer]
	// Unwatched counts the changes, at the end of the history, that came after the coordinator's watch.
	Unwatched uint64
	// CutShort says that the cell ended early, with offered pods still on their way.
	CutShort bool
	// Placed says whether a pod belongs to the cluster as it was before the storm, or was made by a step.
	Placed func(namespace, name string) bool
	// Deployed, unless nil, says whether a Deployment is the profile's. Its pods are then known too.
	Deployed func(namespace, name string) bool
	NodeLag  NodeLag
	// Unchecked says what the scheduler of that name does not enforce. If nil, all enforce everything.
	Unchecked func(schedulerName string) Unchecked
	// Checked says that the workers asked fakeapi to check their bindings. Those
	// that it marked as checked are then judged in commit order.
	Checked bool
}

// Offer is a pod of the storm.
type Offer struct {
	Namespace, Name string
	// SeenOn is the node that the coordinator's watch showed it on, or empty.
	SeenOn string
}

// Check judges the evidence. It fails only if that cannot be read.
func Check(evidence Evidence) (Report, error) {
	r := newReplay(evidence.Unchecked)
	r.heedsMarks, r.news.NodeLag, r.lineage.deployed = evidence.Checked, evidence.NodeLag, evidence.Deployed
	for change, err := range evidence.History {
		if err != nil {
			return Report{}, fmt.Errorf("read the history: %w", err)
		}
		if err := r.apply(change); err != nil {
			return Report{}, fmt.Errorf("read %s at version %d: %w", change.Key, change.Version, err)
		}
	}
	r.judgeInHindsight()
	r.checkHead(evidence.Head)
	if err := r.checkStored(evidence.Stored); err != nil {
		return Report{}, fmt.Errorf("read the stored objects: %w", err)
	}
	r.checkOffers(evidence)
	r.checkStrangers(evidence.Placed)
	return r.report, nil
}
