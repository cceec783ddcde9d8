// Package apiwatch lists and watches an API server's objects as bare protobuf:
// decoding them would take CPU from what is being measured.
package apiwatch

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	eventType   = protofield.In[metav1.WatchEvent]("type")
	eventObject = append(protofield.In[metav1.WatchEvent]("object"), 1)
)

// ErrGap says that a watch cannot go on without missing changes.
var ErrGap = errors.New("the coordinator's watch missed events")

// Handler receives a change. The object is valid only during the call.
type Handler func(change watch.EventType, object []byte)

// Watch follows a collection.
type Watch struct {
	collection Collection
	version    string
	stream     io.ReadCloser
}

// Watch returns a Watch that will see every change after version. Run must follow.
func (c Collection) Watch(ctx context.Context, version string) (*Watch, error) {
	w := &Watch{collection: c, version: version}
	if err := w.connect(ctx); err != nil {
		return nil, fmt.Errorf("watch %s: %w", c.Resource.Resource, err)
	}
	return w, nil
}

func (w *Watch) connect(ctx context.Context) (err error) {
	request := w.collection.get().Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", w.version)
	if ctx.Value(relisterKey{}) != nil {
		// The client would sleep for a second after a dying server's reset, and bindings would be seen late.
		request.MaxRetries(0)
	}
	w.stream, err = request.Stream(ctx)
	return err
}

// Run follows the watch until ctx, the one it was started with, ends. It
// resumes after a broken connection, and fails only with ErrGap.
func (w *Watch) Run(ctx context.Context, handle Handler) error {
	const reconnectPause = 20 * time.Millisecond
	relist, _ := ctx.Value(relisterKey{}).(Relister)
	for err := w.readStream(handle); ; {
		if errors.Is(err, ErrGap) {
			if relist == nil {
				return err
			}
			if w.bridge(ctx, relist) == nil {
				err = w.resume(ctx, handle)
				continue
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(reconnectPause):
		}
		err = w.resume(ctx, handle)
	}
}

func (w *Watch) resume(ctx context.Context, handle Handler) error {
	switch err := w.connect(ctx); {
	case apierrors.IsResourceExpired(err), apierrors.IsGone(err):
		return w.gap(err.Error())
	case err != nil:
		return err
	}
	return w.readStream(handle)
}

// Version is the resource version that the watch has reached. Run must have returned.
func (w *Watch) Version() string { return w.version }

func (w *Watch) gap(reason string) error {
	return fmt.Errorf("%w of %s: %s", ErrGap, w.collection.Resource.Resource, reason)
}

func (w *Watch) readStream(handle Handler) error {
	const longestFrame = 16 << 20
	defer w.stream.Close()
	reader := bufio.NewReaderSize(w.stream, 256<<10)
	var length [4]byte
	var frame []byte
	for {
		if _, err := io.ReadFull(reader, length[:]); err != nil {
			return err
		}
		size := int(binary.BigEndian.Uint32(length[:]))
		if size > longestFrame {
			return w.gap("the stream is not protobuf")
		}
		frame = slices.Grow(frame[:0], size)[:size]
		if _, err := io.ReadFull(reader, frame); err != nil {
			return err
		}
		if err := w.deliver(frame, handle); err != nil {
			return err
		}
	}
}

func (w *Watch) deliver(frame []byte, handle Handler) error {
	object := unwrap(eventObject.Bytes(frame))
	switch change := watch.EventType(eventType.Bytes(frame)); change {
	case watch.Error:
		var status metav1.Status
		if err := status.Unmarshal(object); err == nil && status.Code != http.StatusGone {
			return errors.New(status.Message)
		}
		return w.gap(status.Message)
	case watch.Added, watch.Modified, watch.Deleted:
		handle(change, object)
	}
	w.version = string(protofield.Version.Bytes(object))
	return nil
}
