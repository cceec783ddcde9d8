package kubelets

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// rig makes the controller's passes by hand, on a real store and its own clock.
type rig struct {
	testing.TB
	*controller
	began time.Time
}

func newRig(t testing.TB, settings apiext.KubeletSettings) *rig {
	r := &rig{TB: t}
	server, err := etcd.Start(t.Context(), t.TempDir(), "")
	r.check(err)
	t.Cleanup(func() { r.check(server.Close()) })
	s, err := store.Open(t.Context(), store.Options{KV: server.Client(), Prefix: keyspace.Default})
	r.check(err)
	t.Cleanup(s.Close)
	api, err := registry.New(t.Context(), s, true)
	r.check(err)
	r.controller, r.began = New(s, api, settings).(*controller), time.Now().Truncate(time.Second)
	r.at(0)
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) restart() { r.controller = New(r.store, r.registry, r.settings).(*controller) }

// at makes passes at that time until one has nothing to write.
func (r *rig) at(elapsed time.Duration) {
	r.Helper()
	for {
		groups, err := r.Plan(r.began.Add(elapsed))
		if r.check(err); len(groups) == 0 {
			return
		}
		r.check(r.registry.Commit(r.Context(), groups))
	}
}

func (r *rig) create(objects ...registry.Object) {
	r.Helper()
	arrivals := make([]registry.Arrival, len(objects))
	for i, object := range objects {
		arrivals[i].Object = object
	}
	refusals, err := r.registry.CreateAll(r.Context(), "", arrivals, false)
	r.check(errors.Join(append(refusals, err)...))
}

func (r *rig) commit(write registry.Write) {
	r.Helper()
	r.check(r.registry.Commit(r.Context(), [][]registry.Write{{write}}))
}

func (r *rig) pod(name string) *corev1.Pod {
	pod, err := reconcile.Decode[corev1.Pod](r.store.Get(keyspace.Key("pods", "default", name)))
	r.check(err)
	return pod
}

// want checks the phase of each pod at that time, or Gone.
func (r *rig) want(elapsed time.Duration, phases map[string]corev1.PodPhase) {
	r.Helper()
	r.at(elapsed)
	for name, want := range phases {
		got := corev1.PodPhase("Gone")
		if pod := r.pod(name); pod != nil {
			got = pod.Status.Phase
		}
		if got != want {
			r.Errorf("after %v, %s is %s, want %s", elapsed, name, got, want)
		}
	}
}

type phases = map[string]corev1.PodPhase

func newNode(name string, pods int64) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}, Status: corev1.NodeStatus{
		Capacity:   corev1.ResourceList{corev1.ResourcePods: *resource.NewQuantity(pods, resource.DecimalSI)},
		Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
		Images:     []corev1.ContainerImage{{Names: []string{"cached:latest"}}},
	}}
}

func newPod(name, node, image string, annotations map[string]string) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name, Annotations: annotations},
		Spec:       corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{Name: "main", Image: image}}},
	}
}

func TestOnePassJudgesInCommitOrder(t *testing.T) {
	r, node := newRig(t, apiext.KubeletSettings{}), newNode("n", 2)
	selecting := func(name string) *corev1.Pod {
		pod := newPod(name, "n", "cached", nil)
		pod.Spec.NodeSelector = map[string]string{"disk": "ssd"}
		return pod
	}
	relabel := func(disk string) {
		node.Labels = map[string]string{"disk": disk}
		r.commit(registry.Write{Object: node})
	}
	r.create(node, selecting("too-early"))
	relabel("ssd")
	r.create(selecting("in-time"))
	relabel("hdd")
	r.create(selecting("too-late"), newPod("filler", "n", "cached", nil), newPod("no-room-yet", "n", "cached", nil))
	r.commit(registry.Write{Object: r.pod("filler"), Remove: true})
	r.create(newPod("room-again", "n", "cached", nil))
	r.want(0, phases{"too-early": "Failed", "in-time": "Running", "too-late": "Failed", "no-room-yet": "Failed", "room-again": "Running"})
}

func TestPullsQueueOnANodeAndThenTimesAddUp(t *testing.T) {
	r := newRig(t, apiext.KubeletSettings{ImageSize: 1000, PullRate: 100, StartTime: time.Second})
	r.create(newNode("n", 9), newNode("other", 9),
		newPod("first", "n", "a", map[string]string{apiext.LifetimeAnnotation: "30s"}), newPod("queued", "n", "b", nil), newPod("elsewhere", "other", "b", nil))
	r.at(0)
	r.create(newPod("sharing", "n", "a:latest", nil), newPod("cached", "n", "cached", nil))
	r.want(5*time.Second, phases{"cached": "Pending"})
	r.want(10990*time.Millisecond, phases{"cached": "Running", "first": "Pending", "sharing": "Pending", "elsewhere": "Pending"})
	r.want(11010*time.Millisecond, phases{"first": "Running", "sharing": "Running", "elsewhere": "Running"})
	r.want(20990*time.Millisecond, phases{"queued": "Pending"})
	r.want(21010*time.Millisecond, phases{"queued": "Running"})
	r.restart()
	r.want(40990*time.Millisecond, phases{"first": "Running"})
	r.want(41010*time.Millisecond, phases{"first": "Succeeded"})
}

func TestAStopTakesItsTimeEvenAcrossARestart(t *testing.T) {
	r := newRig(t, apiext.KubeletSettings{})
	r.create(newNode("n", 9), newPod("slow", "n", "cached", map[string]string{apiext.StopTimeAnnotation: "10s"}))
	r.at(0)
	r.commit(registry.Write{Object: r.pod("slow"), Delete: true})
	r.began = r.pod("slow").DeletionTimestamp.Add(-30 * time.Second)
	r.at(0)
	r.restart()
	r.want(9*time.Second, phases{"slow": "Running"})
	r.want(11*time.Second, phases{"slow": "Gone"})
}

func TestAConflictLosesNoWrite(t *testing.T) {
	r := newRig(t, apiext.KubeletSettings{})
	r.create(newNode("n", 1), newPod("brief", "n", "cached", map[string]string{apiext.LifetimeAnnotation: "1ms"}), newPod("extra", "n", "cached", nil))
	groups, err := r.Plan(r.began)
	r.check(err)
	r.commit(registry.Write{Object: r.pod("brief")})
	r.commit(registry.Write{Object: r.pod("extra")})
	if err := r.registry.Commit(t.Context(), groups); !errors.Is(err, registry.ErrStale) {
		t.Fatalf("the commit gave %v", err)
	}
	r.Retry()
	r.want(time.Minute, phases{"brief": "Running", "extra": "Failed"})
	if events, _ := r.store.List("events", func(keyspace.ObjectKey, []byte) bool { return true }); len(events) != 1 {
		t.Errorf("%d events for one rejection", len(events))
	}
	r.want(2*time.Minute, phases{"brief": "Succeeded"})
	if len(r.pods)+len(r.podIPs.taken) > 0 {
		t.Errorf("finished pods are still kept: %v, %v", r.pods, r.podIPs.taken)
	}
}

func TestDrawsFollowTheSeedAndTheName(t *testing.T) {
	const pods = 10_000
	stored, err := newPod("", "", "", map[string]string{apiext.LifetimeAnnotation: "exp(10s)", apiext.FailShareAnnotation: "0.25"}).Marshal()
	if err != nil {
		t.Fatal(err)
	}
	draw := func(seed uint64, namespace, name string) fate {
		c := controller{settings: apiext.KubeletSettings{Seed: seed}}
		return c.fateOf(&pod{key: keyspace.Key("pods", namespace, name), stored: stored})
	}
	if f := draw(1, "a", "b"); f != draw(1, "a", "b") || f == draw(2, "a", "b") || f == draw(1, "c", "b") {
		t.Error("a draw must depend on the seed, the namespace and the name, and on nothing else")
	}
	var failed, lifeOfFailed float64
	for i := range pods {
		if f := draw(1, "default", "web-"+strconv.Itoa(i)); f.fails {
			failed, lifeOfFailed = failed+1, lifeOfFailed+f.life.Seconds()
		}
	}
	if share, mean := failed/pods, lifeOfFailed/failed; math.Abs(share-0.25) > 0.02 || math.Abs(mean-10) > 0.8 {
		t.Errorf("%v of the pods fail, after %v s on average", share, mean)
	}
}

// BenchmarkALife takes pods from bound to Running to Succeeded, commits included.
func BenchmarkALife(b *testing.B) {
	for _, nodes := range []int{1000, 100_000} {
		b.Run(fmt.Sprint(nodes, "-nodes"), func(b *testing.B) {
			const atOnce = 1000
			r := newRig(b, apiext.KubeletSettings{})
			inThousands := func(count int, object func(int) registry.Object) {
				for first := 0; first < count; first += atOnce {
					var objects []registry.Object
					for i := first; i < min(count, first+atOnce); i++ {
						objects = append(objects, object(i))
					}
					r.create(objects...)
					b.StartTimer()
					r.at(0)
					b.StopTimer()
				}
			}
			inThousands(nodes, func(i int) registry.Object { return newNode(fmt.Sprint("n", i), 110) })
			b.ResetTimer()
			inThousands(b.N, func(i int) registry.Object {
				return newPod(fmt.Sprint("p", i), fmt.Sprint("n", i%nodes), "cached", map[string]string{apiext.LifetimeAnnotation: "0s"})
			})
			if last := r.pod(fmt.Sprint("p", b.N-1)); last.Status.Phase != corev1.PodSucceeded {
				b.Fatalf("the last pod is %s", last.Status.Phase)
			}
		})
	}
}
