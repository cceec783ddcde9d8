package foreign

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/measure"
	"github.com/podstorm/podstorm/internal/protofield"
)

// history is a cell's objects as they stood before the storm, and their changes since.
// Its versions are the server's.
type history struct {
	tracks []*track
	// broken is the cluster's.
	broken context.Context

	mu sync.Mutex
	// ledger is nil once the storm is over, and watchedTo is then the last version that it was shown.
	ledger    *measure.Ledger
	watchedTo uint64
}

// track is the part of the history that one watch gives.
type track struct {
	collection       apiwatch.Collection
	initial, changes []journal.Change
}

var operations = map[watch.EventType]journal.Op{watch.Added: journal.Created, watch.Modified: journal.Updated, watch.Deleted: journal.Deleted}

func changeOf(resource string, op journal.Op, object []byte) journal.Change {
	version, _ := strconv.ParseUint(string(protofield.Version.Bytes(object)), 10, 64) // snapshot has seen that they are numbers.
	key := keyspace.Key(resource, string(protofield.Namespace.Bytes(object)), string(protofield.Name.Bytes(object)))
	return journal.Change{Version: version, Op: op, Key: key, Object: object}
}

// snapshot lists a collection as the changes that would create it.
func snapshot(ctx context.Context, c apiwatch.Collection) (objects []journal.Change, version uint64, err error) {
	raw, text, err := c.List(ctx)
	if err != nil {
		return nil, 0, err
	}
	if version, err = strconv.ParseUint(text, 10, 64); err != nil {
		return nil, 0, fmt.Errorf("the server's resource version %q is no number, so its changes cannot be put in order", text)
	}
	for _, object := range raw {
		objects = append(objects, changeOf(c.Resource.Resource, journal.Created, object))
	}
	return objects, version, nil
}

// recorded is the collections that the audit reads, with pods last. It has every node, since all can count in a spread.
func (c *Cluster) recorded() []apiwatch.Collection {
	collections := []apiwatch.Collection{c.all(nodes, "")}
	for _, batch := range c.scenario.Batches() {
		if resource := resourceOf(batch.Plural); len(batch.Objects) > 0 && resource != nodes && resource != pods {
			collections = append(collections, c.labelled(resource, c.ours()))
		}
	}
	return append(collections, c.labelled(pods, c.ours()))
}

func (c *Cluster) record(ctx context.Context, ledger *measure.Ledger) (*history, error) {
	h := &history{ledger: ledger, broken: c.broken}
	for _, collection := range c.recorded() {
		collection.Client = c.watcher
		initial, version, err := snapshot(ctx, collection)
		if err != nil {
			return nil, err
		}
		t := &track{collection: collection, initial: initial}
		h.tracks = append(h.tracks, t)
		for _, object := range initial {
			if err := c.checkNewcomer(object); err != nil {
				return nil, err
			}
		}
		if err := c.follow(ctx, collection, strconv.FormatUint(version, 10), func(change watch.EventType, object []byte) error {
			return c.checkNewcomer(h.add(t, change, object))
		}); err != nil {
			return nil, err
		}
	}
	return h, context.Cause(c.broken)
}

// follow watches until Close. A gap, or an error from handle, breaks the cell.
func (c *Cluster) follow(ctx context.Context, collection apiwatch.Collection, version string, handle func(watch.EventType, []byte) error) error {
	// The watch outlives ctx, but must not hold up an interrupt while it connects.
	stop := context.AfterFunc(ctx, c.end)
	w, err := collection.Watch(c.lifetime, version)
	if stop(); err != nil {
		return err
	}
	c.background.Go(func() {
		c.fail(w.Run(c.lifetime, func(change watch.EventType, object []byte) {
			if err := handle(change, object); err != nil {
				c.fail(err)
			}
		}))
	})
	return nil
}

func (h *history) add(t *track, event watch.EventType, object []byte) journal.Change {
	h.mu.Lock()
	defer h.mu.Unlock()
	change := changeOf(t.collection.Resource.Resource, operations[event], bytes.Clone(object))
	if t.changes = append(t.changes, change); h.ledger != nil && t.collection.Resource == pods {
		h.ledger.Observe(event, object)
		h.watchedTo = change.Version
	}
	return change
}

// feedLedger takes the ledger off the watch when the storm ends, and fails if the history breaks first.
func (h *history) feedLedger(storm context.Context) error {
	select {
	case <-storm.Done():
	case <-h.broken.Done():
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.ledger = nil
	if err := context.Cause(h.broken); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
