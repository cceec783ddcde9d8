package trial

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/internal/realstack"
)

const (
	patience = time.Minute
	// longBackoff, in seconds, keeps a probe whose binding was refused from being assumed again.
	longBackoff int64 = 3600
)

var errRetried = errors.New("kube-scheduler tried a probe twice, which may have moved its start index")

// Record empties the cluster, builds the case in it and fills in the verdicts.
// Each case gets a new scheduler, which lists the finished cluster before it judges anything.
func Record(t *testing.T, stack *realstack.Cluster, c *Case) {
	t.Helper()
	err := errRetried
	for tries := 0; errors.Is(err, errRetried) && tries < 5; tries++ {
		err = record(t, stack, c)
	}
	if err != nil {
		t.Fatalf("seed %d: %v", c.Seed, err)
	}
}

func record(t *testing.T, stack *realstack.Cluster, c *Case) error {
	ctx, client := t.Context(), stack.Client.CoreV1().RESTClient()
	stack.Erase(t, slices.DeleteFunc(slices.Clone(schedulingKinds), shared)...)
	if err := createAll(ctx, client, c.Objects); err != nil {
		return err
	}
	stored, err := listAll(ctx, client)
	if err != nil {
		return err
	}

	shielded, closeShield := stack.Behind(t, func(server *httputil.ReverseProxy) http.Handler { return shield{server, c.Sequence} })
	defer closeShield()
	config := c.Config.DeepCopy()
	config.PodInitialBackoffSeconds, config.PodMaxBackoffSeconds = new(longBackoff), new(longBackoff)
	// The buffer holds more than one probe's lines, so that the scheduler can always be stopped.
	log := &logReader{entries: make(chan entry, 1<<14)}
	defer shielded.StartScheduler(t, config, log, "-v=10", "--logging-format=json")()

	s := sitting{stack: stack, entries: log.entries, sequence: c.Sequence, attempted: map[string]bool{}}
	var verdicts []Verdict
	for _, probe := range c.Probes {
		verdict, err := s.judge(ctx, probe)
		if err != nil {
			return fmt.Errorf("%s: %w", probe.Name, err)
		}
		verdicts = append(verdicts, verdict)
	}
	c.Objects, c.Verdicts = stored, verdicts
	return nil
}

// sitting puts probes before one scheduler, one at a time.
type sitting struct {
	stack     *realstack.Cluster
	entries   <-chan entry
	sequence  bool
	attempted map[string]bool
}

func (s sitting) judge(ctx context.Context, probe *corev1.Pod) (Verdict, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if err := s.submit(ctx, probe); err != nil {
		return Verdict{}, err
	}
	h := hearing{hasGates: len(probe.Spec.SchedulingGates) > 0}
	for !h.over() {
		select {
		case e := <-s.entries:
			if e.Msg == exiting {
				return Verdict{}, fmt.Errorf("kube-scheduler ended: %s", e.Err)
			}
			if e.Msg == attempting {
				if s.sequence && s.attempted[e.Pod.Name] {
					return Verdict{}, errRetried
				}
				s.attempted[e.Pod.Name] = true
			}
			if e.Pod.Name == probe.Name || e.Preemptor.Name == probe.Name {
				h.take(e)
			}
		case <-ctx.Done():
			return Verdict{}, fmt.Errorf("the log has no whole verdict, only %+v: %w", h, ctx.Err())
		}
	}
	if s.sequence && h.Node != "" {
		return h.Verdict, nil
	}
	// One watch brings this deletion and the next probe, so the probe's nomination is gone in time.
	return h.Verdict, s.stack.Client.CoreV1().Pods(probe.Namespace).Delete(ctx, probe.Name, metav1.DeleteOptions{})
}

func (s sitting) submit(ctx context.Context, probe *corev1.Pod) error {
	api := s.stack.Client.CoreV1()
	if probe.Status.NominatedNodeName == "" {
		return create(ctx, api.RESTClient(), probe)
	}
	// A gate holds the pod until it has its status.
	gated := probe.DeepCopy()
	gated.Spec.SchedulingGates = []corev1.PodSchedulingGate{{Name: "example.com/status"}}
	if err := create(ctx, api.RESTClient(), gated); err != nil {
		return err
	}
	_, err := api.Pods(probe.Namespace).Patch(ctx, probe.Name, types.MergePatchType, []byte(`{"spec":{"schedulingGates":null}}`), metav1.PatchOptions{})
	return err
}
