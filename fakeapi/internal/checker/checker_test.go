package checker_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// gate holds the next transaction, once armed, until it is told its outcome.
type gate struct {
	clientv3.KV
	armed   atomic.Bool
	reached chan struct{}
	outcome chan error
}

func (g *gate) Txn(ctx context.Context) clientv3.Txn {
	if g.armed.Swap(false) {
		g.reached <- struct{}{}
		if err := <-g.outcome; err != nil {
			return refusedTxn{err}
		}
	}
	return g.KV.Txn(ctx)
}

type refusedTxn struct{ err error }

func (r refusedTxn) If(...clientv3.Cmp) clientv3.Txn        { return r }
func (r refusedTxn) Then(...clientv3.Op) clientv3.Txn       { return r }
func (r refusedTxn) Else(...clientv3.Op) clientv3.Txn       { return r }
func (r refusedTxn) Commit() (*clientv3.TxnResponse, error) { return nil, r.err }

// rig has two nodes with room for one pod each, and the pods p, q and r. No worker is alone.
type rig struct {
	*registry.Registry
	*gate
	t *testing.T
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRig(t *testing.T, watchBytes int) rig {
	server, err := etcd.Start(t.Context(), t.TempDir(), "")
	must(t, err)
	t.Cleanup(func() { must(t, server.Close()) })
	g := &gate{KV: server.Client(), reached: make(chan struct{}), outcome: make(chan error)}
	s, err := store.Open(t.Context(), store.Options{KV: g, Prefix: keyspace.NewPrefix("/test"), WatchBytes: watchBytes})
	must(t, err)
	t.Cleanup(s.Close)
	r, err := registry.New(t.Context(), s, false)
	must(t, err)

	var arrivals []registry.Arrival
	for _, name := range []string{"a", "b"} {
		room := corev1.NodeStatus{Capacity: corev1.ResourceList{"pods": resource.MustParse("1")}}
		arrivals = append(arrivals, registry.Arrival{Object: &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: room}})
	}
	for _, name := range []string{"p", "q", "r", "stranger"} {
		spec := corev1.PodSpec{Containers: []corev1.Container{{Name: "main", Image: "pause"}}}
		arrivals = append(arrivals, registry.Arrival{Object: &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name}, Spec: spec}})
	}
	refusals, err := r.CreateAll(t.Context(), "", arrivals, false)
	must(t, errors.Join(err, errors.Join(refusals...)))
	rig := rig{r, g, t}
	must(t, rig.bind(t.Context(), nil, "stranger", "elsewhere"))
	return rig
}

var worker = &apiext.Check{Worker: "w"}

func (r rig) bind(ctx context.Context, check *apiext.Check, pod, node string) error {
	binding := corev1.Binding{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: pod}, Target: corev1.ObjectReference{Name: node}}
	refusals, err := r.Bind(ctx, []corev1.Binding{binding}, check, false)
	if err != nil {
		return err
	}
	return refusals[0]
}

// hold returns with a binding on its way to etcd, and a function that ends it.
func (r rig) hold(check *apiext.Check, pod, node string) (end func(outcome error) error) {
	r.armed.Store(true)
	answer := make(chan error)
	go func() { answer <- r.bind(r.t.Context(), check, pod, node) }()
	<-r.reached
	return func(outcome error) error {
		r.outcome <- outcome
		return <-answer
	}
}

func (r rig) wantFull(pod, node string) {
	r.t.Helper()
	err := r.bind(r.t.Context(), worker, pod, node)
	if conflict, ok := errors.AsType[*registry.BindingConflict](err); !ok || conflict.Cause != apiext.CauseResources {
		r.t.Errorf("%s on %s: got %v, want no room", pod, node, err)
	}
}

func TestABindingOnItsWayToEtcdCounts(t *testing.T) {
	r := newRig(t, 0)
	must(t, r.bind(t.Context(), worker, "r", "b"))
	end := r.hold(nil, "p", "a")
	r.queueRival()
	must(t, end(nil))
	// Had q passed, it would now be bound.
	r.wantFull("q", "a")
}

func TestABindingThatEtcdRefusedDoesNotCount(t *testing.T) {
	for _, check := range []*apiext.Check{nil, worker} {
		r := newRig(t, 0)
		end := r.hold(check, "p", "a")
		r.queueRival()
		if end(rpctypes.ErrNoSpace) == nil {
			t.Fatal("the binding was committed")
		}
		// This takes the version that the lost binding had.
		must(t, r.bind(t.Context(), nil, "r", "b"))
		r.wantFull("q", "b")
		must(t, r.bind(t.Context(), worker, "q", "a"))
	}
}

// queueRival has q judged for node a, and does not wait for the answer.
func (r rig) queueRival() {
	ctx, cancel := context.WithCancel(r.t.Context())
	cancel()
	if err := r.bind(ctx, worker, "q", "a"); !errors.Is(err, context.Canceled) {
		r.t.Errorf("got %v before the commit", err)
	}
}

func TestAViewThatTheWatchCacheLeftBehindIsBuiltAgain(t *testing.T) {
	r := newRig(t, 1)
	must(t, r.bind(t.Context(), worker, "p", "a"))
	must(t, r.bind(t.Context(), nil, "r", "b"))
	r.wantFull("q", "b")
}
