package rest

import (
	"context"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
)

const bookmarkInterval = time.Minute

type watchStream struct {
	*stream
	call call
}

func (h *handler) watch(c call, q query) {
	watchers := h.metrics.watchers.WithLabelValues(c.Resource.Plural)
	watchers.Inc()
	defer watchers.Dec()
	ctx := c.Context()
	if q.TimeoutSeconds != nil && *q.TimeoutSeconds > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Duration(min(*q.TimeoutSeconds, 1<<30))*time.Second)
		defer cancel()
	}
	out := watchStream{newStream(c, c.format.streamType()), c}
	version := q.version
	if q.SendInitialEvents != nil && *q.SendInitialEvents {
		version = h.sendExisting(out, q)
	} else if version == 0 {
		version = h.registry.Version()
	}
	out.flush()
	out.follow(ctx, h.registry.Watch(q.selection, version), q.AllowWatchBookmarks)
	out.flush()
}

// sendExisting streams a list, and returns the version that it shows.
func (h *handler) sendExisting(out watchStream, q query) uint64 {
	items, version := h.registry.List(q.selection)
	for i := 0; i < len(items) && out.err == nil; i++ {
		out.send(registry.Event{Type: watch.Added, Object: items[i].Object})
	}
	if q.AllowWatchBookmarks {
		out.bookmark(version, map[string]string{metav1.InitialEventsAnnotationKey: "true"})
	}
	return version
}

func (out watchStream) follow(ctx context.Context, watcher *registry.Watcher, bookmarks bool) {
	var ticks <-chan time.Time
	if bookmarks {
		ticks = time.Tick(bookmarkInterval)
	}
	for due := false; out.err == nil && ctx.Err() == nil; {
		events, more, err := watcher.Next()
		if err != nil {
			out.add(out.call.format.errorEvent(out.pending, statusOf(err)))
			return
		}
		for _, event := range events {
			out.send(event)
		}
		if due {
			out.bookmark(watcher.Version(), nil)
			due = false
		}
		if len(events) > 0 {
			continue
		}
		if len(out.pending) > 0 {
			out.flush()
		}
		select {
		case <-more:
		case <-ticks:
			due = true
		case <-ctx.Done():
		}
	}
}

func (out watchStream) send(event registry.Event) {
	out.add(out.call.format.event(out.pending, out.call.Resource, event))
}

func (out watchStream) bookmark(version uint64, annotations map[string]string) {
	mark := out.call.Resource.New()
	mark.SetResourceVersion(strconv.FormatUint(version, 10))
	mark.SetAnnotations(annotations)
	data, err := mark.Marshal()
	if out.add(out.pending, err); err == nil {
		out.send(registry.Event{Type: watch.Bookmark, Object: data})
	}
}
