package foreign

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/audit"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/pause"
)

// Evidence holds the watches against a last list of each kind. It fails if something
// else has meddled with the cell, since the audit would blame the scheduler for that.
func (c *Cluster) Evidence(ctx context.Context) (audit.Evidence, error) {
	h := c.history
	if h == nil {
		return audit.Evidence{}, errors.New("the watches did not start")
	}
	var initial, changes, stored []journal.Change
	for _, t := range h.tracks {
		last, version, err := snapshot(ctx, t.collection)
		if err != nil {
			return audit.Evidence{}, err
		}
		seen, err := h.catchUp(ctx, t, last, version)
		if err != nil {
			return audit.Evidence{}, err
		}
		initial, changes, stored = append(initial, t.initial...), append(changes, seen...), append(stored, last...)
	}
	slices.SortStableFunc(changes, func(a, b journal.Change) int { return cmp.Compare(a.Version, b.Version) })
	// The watch for intruders may be behind.
	_, intrusion := c.checkNoIntruder(ctx)
	if err := cmp.Or(intrusion, c.checkUndisturbed(initial, changes)); err != nil {
		return audit.Evidence{}, err
	}
	// Events are only counted, so they need no watch.
	for _, namespace := range c.namespaces {
		written, _, err := snapshot(ctx, c.all(events, namespace))
		if err != nil {
			return audit.Evidence{}, err
		}
		initial, stored = append(initial, written...), append(stored, written...)
	}

	// The audit wants versions that count up by one.
	evidence, all := audit.Evidence{Stored: sequence(stored)}, slices.Concat(initial, changes)
	for i := range all {
		if i >= len(initial) && all[i].Version > h.watchedTo {
			evidence.Unwatched++
		}
		all[i].Version = journal.FirstVersion + uint64(i)
	}
	evidence.History, evidence.Head = sequence(all), journal.FirstVersion+uint64(len(all))-1
	return evidence, nil
}

// catchUp returns the track's changes up to a list's version, once they lead to that list.
// The version itself may never show, as the watch is told only of the run's own objects.
func (h *history) catchUp(ctx context.Context, t *track, list []journal.Change, version uint64) ([]journal.Change, error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeoutCause(ctx, patience,
		fmt.Errorf("the watch of %s has a gap: after %v it still differs from the last list", t.collection.Resource.Resource, patience))
	defer cancel()
	for {
		if err := context.Cause(h.broken); err != nil {
			return nil, err
		}
		h.mu.Lock()
		seen := slices.DeleteFunc(slices.Clone(t.changes), func(change journal.Change) bool { return change.Version > version })
		h.mu.Unlock()
		if leadsTo(slices.Concat(t.initial, seen), list) {
			return seen, nil
		}
		if err := pause.For(ctx, 100*time.Millisecond); err != nil {
			return nil, err
		}
	}
}

func leadsTo(changes, list []journal.Change) bool {
	versions := map[keyspace.ObjectKey]uint64{}
	for _, change := range changes {
		if versions[change.Key] = change.Version; change.Op == journal.Deleted {
			delete(versions, change.Key)
		}
	}
	return len(versions) == len(list) && !slices.ContainsFunc(list, func(object journal.Change) bool { return versions[object.Key] != object.Version })
}

func sequence(changes []journal.Change) iter.Seq2[journal.Change, error] {
	return func(yield func(journal.Change, error) bool) {
		for _, change := range changes {
			if !yield(change, nil) {
				return
			}
		}
	}
}
