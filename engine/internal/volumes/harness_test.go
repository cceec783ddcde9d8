package volumes_test

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/internal/volumes"
)

func allFour(writer volumes.Writer) []engine.PluginSpec {
	return []engine.PluginSpec{
		{New: volumes.NewRestrictions},
		{New: volumes.NewLimits},
		{New: volumes.NewBinding(configv1.VolumeBindingArgs{}, writer)},
		{New: volumes.NewZone},
	}
}

// harness is a scheduler with the node n in zone a and two profiles, and the world around it.
type harness struct {
	*engine.Scheduler
	t      *testing.T
	states map[string]string // by pod: "bound", or the failure message
	// A write shows itself on writes, and returns what it then gets from answers.
	writes  chan metav1.Object
	answers chan error
}

func newHarness(t *testing.T, given ...metav1.Object) *harness {
	h := &harness{t: t, states: map[string]string{}, writes: make(chan metav1.Object, 10), answers: make(chan error, 10)}
	var err error
	h.Scheduler, err = engine.New(engine.Config{
		Profiles: []engine.Profile{{Plugins: allFour(h)}, {SchedulerName: "other", Plugins: allFour(h)}},
		Now:      func() time.Time { return time.Unix(1, 0) },
		Random:   rand.New(rand.NewPCG(1, 2)),
		Output:   h,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Wait)
	h.SetNode(node("n", "a"))
	h.set(given...)
	return h
}

func (h *harness) set(given ...metav1.Object) {
	for _, object := range given {
		switch object := object.(type) {
		case *corev1.Node:
			h.SetNode(object)
		case *corev1.Pod:
			h.SetPod(object)
		default:
			h.SetObject(object)
		}
	}
}

// run returns the number of attempts made.
func (h *harness) run() (attempts int) {
	for h.Step(h.t.Context()) {
		attempts++
	}
	return attempts
}

// await waits for a PreBind to end.
func (h *harness) await() {
	select {
	case <-h.Woken():
		h.run()
	case <-time.After(time.Minute):
		h.t.Fatal("PreBind never ended")
	}
}

func (h *harness) Bind(b *engine.Binding)  { h.states[b.Pod.Name] = "bound" }
func (h *harness) Report(f engine.Failure) { h.states[f.Pod.Name] = f.Message }
func (h *harness) Evict(*engine.Eviction)  { h.t.Error("an eviction without preemption") }

func (h *harness) UpdateVolume(ctx context.Context, v *pv) error { return h.write(ctx, v) }
func (h *harness) UpdateClaim(ctx context.Context, c *pvc) error { return h.write(ctx, c) }
func (*harness) After(time.Duration) <-chan time.Time            { return nil }

func (h *harness) write(ctx context.Context, object metav1.Object) error {
	h.writes <- object
	select {
	case err := <-h.answers:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
