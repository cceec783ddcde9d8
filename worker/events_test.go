package worker_test

import (
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/worker"
)

func (c *testCluster) events() []eventsv1.Event {
	c.t.Helper()
	list, err := c.all.EventsV1().Events(metav1.NamespaceDefault).List(c.t.Context(), metav1.ListOptions{})
	c.must(err)
	return list.Items
}

// awaitEvent returns an event of the pod whose "TYPE REASON ACTION COUNT: NOTE" starts with want.
func (c *testCluster) awaitEvent(pod *corev1.Pod, want string) (found eventsv1.Event) {
	c.t.Helper()
	eventually(c, want, func() (seen []string, ok bool) {
		for _, found = range c.events() {
			count := int32(1)
			if found.Series != nil {
				count = found.Series.Count
			}
			text := fmt.Sprintf("%s %s %s %d: %s", found.Type, found.Reason, found.Action, count, found.Note)
			if seen = append(seen, text); found.Regarding.UID == pod.UID && strings.HasPrefix(text, want) {
				return seen, true
			}
		}
		return seen, false
	})
	host, err := os.Hostname()
	c.must(err)
	got := fmt.Sprintln(found.ReportingController, found.ReportingInstance, found.Regarding.APIVersion, found.Regarding.Kind, found.Regarding.Name)
	if want := fmt.Sprintln("default-scheduler default-scheduler-"+host, "v1 Pod", pod.Name); got != want || found.EventTime.IsZero() {
		c.t.Errorf("the event at %v has %q; want %q", found.EventTime, got, want)
	}
	return found
}

func isEvent(r *http.Request) bool { return strings.Contains(r.URL.Path, "/event") }

func TestEventsTellOfBindingsAndFailures(t *testing.T) {
	inBothProtocols(t, func(t *testing.T, batches bool) {
		c := newCluster(t)
		c.addNode("n", "1")
		c.runWorker(worker.Options{REST: c.intercept(batches, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
			if r.Method == http.MethodPost && (r.URL.Path == apiext.EventBatchPath) != batches {
				t.Errorf("posted to %s", r.URL.Path)
			}
			server.ServeHTTP(w, r)
		}, isEvent)})
		c.addPod("binds")
		c.awaitEvent(c.pod("binds"), "Normal Scheduled Binding 1: Successfully assigned default/binds to n")
		c.addPod(strings.Repeat("w", 253))
		c.awaitEvent(c.pod(strings.Repeat("w", 253)), "Warning FailedScheduling Scheduling 1: 0/1 nodes are available: 1 Insufficient cpu. ")
	})
}

func TestARepeatedFailureBecomesASeries(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "1")
	c.addPod("p")
	quick := &configv1.KubeSchedulerConfiguration{PodMaxBackoffSeconds: new(int64(1))}
	c.runWorker(worker.Options{Config: quick, REST: c.proxy(false, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.WriteHeader(http.StatusForbidden)
	})})
	c.awaitEvent(c.pod("p"), `Warning FailedScheduling Scheduling 2: running Bind plugin "DefaultBinder"`)
}

func TestNoEventsWritesNone(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "1")
	stop := c.runWorker(worker.Options{NoEvents: true})
	c.addPod("binds")
	c.await("binds", "on n")
	c.addPod("waits")
	c.await("waits", noRoom)
	if stop(); len(c.events()) > 0 {
		t.Errorf("got %v", c.events())
	}
}

// logLines is a log that a test can wait on.
type logLines chan string

func (l logLines) Write(line []byte) (int, error) {
	select {
	case l <- string(line):
	default:
	}
	return len(line), nil
}

func (l logLines) expect(t *testing.T, want string) {
	t.Helper()
	for timeout := time.After(patience); ; {
		select {
		case line := <-l:
			if strings.Contains(line, want) {
				return
			}
		case <-timeout:
			t.Fatalf("nothing logged %q", want)
		}
	}
}

func TestStuckEventsHoldUpNoBindingAndLostOnesAreLogged(t *testing.T) {
	c, log, released := newCluster(t), make(logLines, 100), make(chan struct{})
	var stuck atomic.Bool
	c.addNode("n", "2")
	c.runWorker(worker.Options{
		Logger: slog.New(slog.NewTextHandler(log, nil)),
		REST: c.intercept(true, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			stuck.Store(true)
			select {
			case <-released:
			case <-t.Context().Done():
			}
			w.WriteHeader(http.StatusForbidden)
		}, isEvent),
	})
	c.addPod("first")
	eventually(c, "an event on its way", func() (bool, bool) { return false, stuck.Load() })
	c.addPod("second")
	c.await("second", "on n")
	c.addPod("third")
	c.await("third", noRoom)
	close(released)
	log.expect(t, "dropped events: cannot write them")
}
