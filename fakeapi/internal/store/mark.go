package store

import (
	"iter"
	"slices"

	"github.com/podstorm/podstorm/internal/journal"
)

// Mark is a point in the order of writes, which may not be committed yet.
type Mark struct {
	version uint64
	// last is the newest batch that was queued. If it fails, its versions are issued again.
	last *batch
}

// Version returns that of the newest change, committed or not.
func (tx Tx) Version() uint64 { return tx.s.issued }

// Mark returns the present point.
func (tx Tx) Mark() Mark {
	m := Mark{version: tx.s.issued}
	if queue := tx.s.queue; len(queue) > 0 {
		m.last = queue[len(queue)-1]
	}
	return m
}

// Since yields the changes to these resources after m, committed or not, those of each
// resource in order. Nothing may be written meanwhile. It fails if etcd refused a
// change before m, or if the watch cache no longer reaches back to it.
func (tx Tx) Since(m Mark, resources []string) (changes iter.Seq[journal.Change], ok bool) {
	if m.last != nil && m.last.err != nil {
		return nil, false
	}
	var tables []*table
	for _, resource := range resources {
		if t := tx.s.tables[resource]; t != nil {
			if m.version < t.since {
				return nil, false
			}
			tables = append(tables, t)
		}
	}
	return func(yield func(journal.Change) bool) {
		for _, t := range tables {
			for _, event := range t.eventsAfter(m.version) {
				if !yield(event.Change) {
					return
				}
			}
		}
		for _, b := range tx.s.queue {
			if b.changes[len(b.changes)-1].Version <= m.version {
				continue
			}
			for _, change := range b.changes {
				if change.Version > m.version && slices.Contains(resources, change.Key.Resource()) && !yield(change) {
					return
				}
			}
		}
	}, true
}
