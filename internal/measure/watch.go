package measure

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/protofield"
)

// The watch reads a few fields of each event in place: decoding whole pods
// would take CPU from what is being measured.
var (
	eventType        = protofield.In[metav1.WatchEvent]("type")
	eventObject      = append(protofield.In[metav1.WatchEvent]("object"), 1)
	envelopeContent  = protofield.Path{2}
	podName          = protofield.In[corev1.Pod]("metadata.name")
	podNamespace     = protofield.In[corev1.Pod]("metadata.namespace")
	podVersion       = protofield.In[corev1.Pod]("metadata.resourceVersion")
	podAnnotations   = protofield.In[corev1.Pod]("metadata.annotations")
	podNode          = protofield.In[corev1.Pod]("spec.nodeName")
	podNomination    = protofield.In[corev1.Pod]("status.nominatedNodeName")
	podConditions    = protofield.In[corev1.Pod]("status.conditions")
	conditionType    = protofield.In[corev1.PodCondition]("type")
	conditionReason  = protofield.In[corev1.PodCondition]("reason")
	conditionMessage = protofield.In[corev1.PodCondition]("message")
)

var errGap = errors.New("the coordinator's watch missed pod events")

// Watch feeds a ledger from an API server's pod events.
type Watch struct {
	ledger  *Ledger
	client  rest.Interface
	version string
	stream  io.ReadCloser
}

// StartWatch returns a Watch that will see every change from now on. Run must follow.
func StartWatch(ctx context.Context, api *rest.Config, ledger *Ledger) (*Watch, error) {
	api = rest.CopyConfig(api)
	api.ContentType, api.DisableCompression = runtime.ContentTypeProtobuf, true
	client, err := corev1client.NewForConfig(api)
	if err != nil {
		return nil, err
	}
	// The list is only for its version, so it selects a name that no pod can have.
	none, err := client.Pods("").List(ctx, metav1.ListOptions{FieldSelector: "metadata.name=-"})
	if err != nil {
		return nil, fmt.Errorf("list pods: %w", err)
	}
	w := &Watch{ledger: ledger, client: client.RESTClient(), version: none.ResourceVersion}
	if err := w.connect(ctx); err != nil {
		return nil, fmt.Errorf("watch pods: %w", err)
	}
	return w, nil
}

func (w *Watch) connect(ctx context.Context) (err error) {
	w.stream, err = w.client.Get().Resource("pods").SetHeader("Accept", runtime.ContentTypeProtobuf).
		Param("watch", "true").Param("allowWatchBookmarks", "true").Param("resourceVersion", w.version).Stream(ctx)
	return err
}

// Run follows the watch until ctx, the one it was started with, ends. It
// resumes after a broken connection, and fails only if events were missed.
func (w *Watch) Run(ctx context.Context) error {
	const reconnectPause = 20 * time.Millisecond
	for {
		if err := w.readStream(); errors.Is(err, errGap) {
			return err
		}
		for connected := false; !connected; connected = w.connect(ctx) == nil {
			select {
			case <-ctx.Done():
				return nil
			case <-time.After(reconnectPause):
			}
		}
	}
}

// Version is the resource version that the watch has reached. Run must have returned.
func (w *Watch) Version() string { return w.version }

func (w *Watch) readStream() error {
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
			return fmt.Errorf("%w: the stream is not protobuf", errGap)
		}
		frame = slices.Grow(frame[:0], size)[:size]
		if _, err := io.ReadFull(reader, frame); err != nil {
			return err
		}
		if err := w.handle(frame); err != nil {
			return err
		}
	}
}

func (w *Watch) handle(frame []byte) error {
	at := w.ledger.Now()
	object := envelopeContent.Bytes(bytes.TrimPrefix(eventObject.Bytes(frame), []byte("k8s\x00")))
	switch watch.EventType(eventType.Bytes(frame)) {
	case watch.Error:
		var status metav1.Status
		if err := status.Unmarshal(object); err == nil && status.Code != http.StatusGone {
			return errors.New(status.Message)
		}
		return fmt.Errorf("%w: %s", errGap, status.Message)
	case watch.Added, watch.Modified:
		w.ledger.see(sight(object), at)
	case watch.Deleted:
		// A pod can be preempted while its binding is under way.
		last := sight(object)
		if last.state != bound {
			last.state, last.detail = unschedulable, "deleted before it was bound"
		}
		w.ledger.see(last, at)
	}
	w.version = string(podVersion.Bytes(object))
	return nil
}

func sight(pod []byte) sighting {
	s := sighting{namespace: string(podNamespace.Bytes(pod)), name: string(podName.Bytes(pod)), state: pending}
	if node := podNode.Bytes(pod); len(node) > 0 {
		stamps, _ := podAnnotations.Lookup(pod, apiext.StampsAnnotation)
		s.state, s.detail, s.stamps = bound, string(node), apiext.ParseStamps(string(stamps))
		return s
	}
	// A pod that has preempted others is still on its way.
	if len(podNomination.Bytes(pod)) > 0 {
		return s
	}
	for condition := range podConditions.Each(pod) {
		reason := string(conditionReason.Bytes(condition))
		waits := reason == corev1.PodReasonUnschedulable || reason == corev1.PodReasonSchedulingGated
		if waits && corev1.PodConditionType(conditionType.Bytes(condition)) == corev1.PodScheduled {
			s.state, s.detail = unschedulable, string(conditionMessage.Bytes(condition))
		}
	}
	return s
}
