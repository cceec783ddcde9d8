package storm

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go/jetstream"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/servicetest"
)

// deliver does as a generator: it publishes again whenever the stream is empty and pods are missing.
func (r *rig) deliver(api *fakeapi.Server, count int) {
	for ; ; time.Sleep(20 * time.Millisecond) {
		list, err := clientOf(api).Pods("").List(r.Context(), metav1.ListOptions{})
		check(r.T, err)
		if empty, _ := r.stream.Empty(r.Context()); empty && len(list.Items) == count {
			return
		} else if empty {
			r.publish("pods", numberedPods(count)...)
		}
	}
}

func TestAStormOutlastsARestartOfNATS(t *testing.T) {
	t.Parallel()
	for lost, pattern := range map[string]string{
		"nothing":      "none",
		"the messages": "jetstream/*/streams/test/msgs/*",
		"the consumer": "jetstream/*/streams/test/obs/*",
		"the stream":   "jetstream",
	} {
		t.Run(lost, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			nats, err := bus.Start(dir)
			check(t, err)
			r := newRigOn(t, nats.URL())
			api := r.startServer()
			r.consume(api)
			r.deliver(api, 1000)
			nats.Close()
			paths, err := filepath.Glob(filepath.Join(dir, pattern))
			if check(t, err); len(paths) == 0 && lost != "nothing" {
				t.Fatalf("NATS keeps nothing at %s", pattern)
			}
			for _, path := range paths {
				check(t, os.RemoveAll(path))
			}
			nats, err = bus.Start(dir)
			check(t, err)
			t.Cleanup(nats.Close)
			r.deliver(api, 1001)
		})
	}
}

func TestPublishingGoesOnWithoutNATS(t *testing.T) {
	t.Parallel()
	nats, err := bus.Start(t.TempDir())
	check(t, err)
	r := newRigOn(t, nats.URL())
	nats.Close()
	pod := newPod("large")
	pod.Annotations = map[string]string{"filler": strings.Repeat("x", 200<<10)}
	// This is more than the client buffers.
	r.publish("pods", slices.Repeat([]Object{pod}, 100)...)
}

func TestALossIsReportedOnce(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	check(t, r.stream.Remove(t.Context()))
	r.publish("pods", newPod("a"))
	<-r.stream.js.PublishAsyncComplete()
	check(t, r.stream.ensure(t.Context()))
	if empty, err := r.stream.Empty(t.Context()); !empty || err == nil {
		t.Errorf("got %v and %v, want an empty stream and the loss", empty, err)
	}
	r.awaitEmpty()
}

func TestARemovedStreamIsMadeAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.startServer()
	r.consume(api)
	r.deliver(api, 1)
	check(t, r.stream.Remove(t.Context()))
	r.deliver(api, 2)
}

func TestAConsumerThatBringsNothingIsReplaced(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.startServer()
	r.consume(api)
	r.deliver(api, 1)
	_, err := r.stream.js.PauseConsumer(t.Context(), "test", consumerName, time.Now().Add(time.Hour))
	check(t, err)
	r.deliver(api, 2)
}

func TestAStuckMessageIsFreedWhileOthersPass(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	api := r.startServer()
	r.consume(api)
	r.deliver(api, 1)
	// With no redelivery to come, a message that another has taken stays in the stream.
	consumer, err := r.stream.js.UpdateConsumer(t.Context(), "test", jetstream.ConsumerConfig{
		Durable: consumerName, AckPolicy: jetstream.AckExplicitPolicy, AckWait: time.Hour,
	})
	check(t, err)
	taken, err := consumer.Fetch(1, jetstream.FetchMaxWait(time.Minute))
	check(t, err)
	var stuck uint64
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		r.publish("pods", numberedPods(1)...)
		if len(taken.Messages()) > 0 {
			metadata, err := (<-taken.Messages()).Metadata()
			check(t, err)
			stuck = metadata.Sequence.Stream
		}
		stream, err := r.stream.js.Stream(t.Context(), "test")
		if check(t, err); stuck > 0 && stream.CachedInfo().State.FirstSeq > stuck {
			return
		}
	}
	t.Errorf("message %d is still in the stream", stuck)
}

func TestAnothersStreamIsLeftAlone(t *testing.T) {
	t.Parallel()
	js := newRig(t).stream.js
	_, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: "orders"})
	check(t, err)
	if _, err := Open(t.Context(), js, "orders"); err == nil || !strings.Contains(err.Error(), "already in use") {
		t.Errorf("got %v, want the name called taken", err)
	}
}

func TestAStormOutlastsAnyLeaderOfACluster(t *testing.T) {
	t.Parallel()
	const account = server.DEFAULT_GLOBAL_ACCOUNT
	for name, leads := range map[string]func(*server.Server) bool{
		"cluster":  (*server.Server).JetStreamIsLeader,
		"stream":   func(s *server.Server) bool { return s.JetStreamIsStreamLeader(account, "test") },
		"consumer": func(s *server.Server) bool { return s.JetStreamIsConsumerLeader(account, "test", consumerName) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			members := servicetest.StartNATSCluster(t)
			r := newRigOn(t, members[0].ClientURL()+","+members[1].ClientURL()+","+members[2].ClientURL())
			api := r.startServer()
			stop := r.consume(api)
			r.deliver(api, 10)
			consumer, err := r.stream.js.Consumer(t.Context(), "test", consumerName)
			if check(t, err); len(consumer.CachedInfo().Cluster.Replicas) != 2 {
				t.Fatalf("the consumer is on %+v, want three members", consumer.CachedInfo().Cluster)
			}
			r.publish("pods", numberedPods(500)...)
			leader := -1
			for ; leader < 0; time.Sleep(time.Millisecond) {
				leader = slices.IndexFunc(members, leads)
			}
			members[leader].Shutdown()
			r.deliver(api, 1000)
			stop()
			check(t, r.stream.Remove(t.Context()))
			next, err := Open(t.Context(), r.stream.js, "next")
			check(t, err)
			check(t, next.Remove(t.Context()))
		})
	}
}
