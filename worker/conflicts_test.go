package worker_test

import (
	"net/http"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/worker"
)

func TestARefusedPodsRoomGoesToOneThatWasParked(t *testing.T) {
	c := newCluster(t)
	c.addNode("n", "2")
	sent, released := make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(sent) })
	m := c.join(worker.Options{REST: c.proxy(true, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		announce()
		select {
		case <-released:
			server.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	})})
	c.addPod("large", func(spec *corev1.PodSpec) { spec.Containers[0].Resources.Requests["cpu"] = resource.MustParse("2") })
	<-sent
	c.addPod("rival", func(spec *corev1.PodSpec) { spec.SchedulerName = "other" })
	c.must(c.pods().Bind(t.Context(), &corev1.Binding{ObjectMeta: metav1.ObjectMeta{Name: "rival"}, Target: corev1.ObjectReference{Name: "n"}}, metav1.CreateOptions{}))
	c.addPod("small")
	c.await("small", noRoom)
	close(released)
	c.await("small", "on n")
	c.await("large", noRoom)
	if conflicts := m.metric("conflicts_total"); conflicts != 1 {
		t.Errorf("%d conflicts; want 1", conflicts)
	}
}
