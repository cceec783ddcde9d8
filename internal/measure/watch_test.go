package measure

import (
	"context"
	"encoding/binary"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiwatch"
)

// frame is an event as the Kubernetes libraries encode it.
func frame(t *testing.T, kind string, object runtime.Object) []byte {
	raw, err := runtime.Encode(protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), object)
	if err != nil {
		t.Fatal(err)
	}
	event, err := (&metav1.WatchEvent{Type: kind, Object: runtime.RawExtension{Raw: raw}}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(event))), event...)
}

func TestAWatchResumesAfterItsLastWholeEventAndFailsOnAGap(t *testing.T) {
	pod := func(name, version, node string, conditions ...corev1.PodCondition) *corev1.Pod {
		return &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version},
			Spec:       corev1.PodSpec{NodeName: node}, Status: corev1.PodStatus{Conditions: conditions},
		}
	}
	binding := frame(t, "MODIFIED", pod("0", "13", "node-a"))
	refused := corev1.PodCondition{Type: corev1.PodScheduled, Reason: corev1.PodReasonUnschedulable, Message: "full"}
	streams := map[string][]byte{
		"10": slices.Concat(frame(t, "ADDED", pod("0", "11", "")), frame(t, "ADDED", pod("1", "12", "")), binding[:len(binding)/2]),
		"12": slices.Concat(binding, frame(t, "MODIFIED", pod("1", "14", "", refused)), frame(t, "DELETED", pod("2", "15", "")), frame(t, "BOOKMARK", pod("", "20", ""))),
		"20": frame(t, "ERROR", &metav1.Status{Code: http.StatusGone, Message: "too old"}),
	}
	ctx, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("watch") == "" {
			w.Header().Set("Content-Type", runtime.ContentTypeProtobuf)
			_ = protobuf.NewSerializer(scheme.Scheme, scheme.Scheme).Encode(&corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "10"}}, w)
			return
		}
		stream, expected := streams[r.FormValue("resourceVersion")]
		if !expected {
			giveUp()
		}
		_, _ = w.Write(stream)
	}))
	defer server.Close()

	l := NewLedger(numbered{pods: 3})
	l.offerAt(0, 0, 0)
	l.offerAt(1, 0, 0)
	l.offerAt(2, 0, 0)
	watch, err := WatchPods(ctx, &rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	if err := watch.Run(ctx, l.Observe); !errors.Is(err, apiwatch.ErrGap) {
		t.Fatalf("got %v, want a gap", err)
	}
	if node, reason := l.traces[0].detail.Value(), l.traces[1].detail.Value(); node != "node-a" || reason != "full" || l.Tally() != (Tally{Bound: 1, Unschedulable: 2}) {
		t.Errorf("node %q, reason %q, tally %+v", node, reason, l.Tally())
	}
}
