package runner

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// BenchmarkAdoption kills one of four workers in a storm. It fails if the pods
// that pile up for that worker are not all bound within the target.
func BenchmarkAdoption(b *testing.B) {
	const target = 5 * time.Second
	random := rand.New(rand.NewPCG(1, 1))
	var worst adoption
	for b.Loop() {
		// Each run meets the renewals of the leases at another phase.
		calm := time.Second + time.Duration(random.Int64N(int64(time.Second)))
		var got adoption
		var err error
		var timing sync.WaitGroup
		cell := runFaults(b, "load: {duration: 9s}\nsweep: {rate: 500, workers: 4}", Options{
			onStorm:    func(top *topology) { timing.Go(func() { got, err = timeAdoption(b.Context(), top, calm) }) },
			afterStorm: func(*topology) { timing.Wait() },
		})
		wantUnharmed(b, cell, 4500)
		must(b, err)
		if got.took > worst.took {
			worst = got
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(worst.pile), "pods-piled-up")
	if b.ReportMetric(worst.took.Seconds(), "s-to-adopt"); worst.took > target {
		b.Errorf("a dead worker's pods were bound after %v, want at most %v", worst.took, target)
	}
}

type adoption struct {
	took time.Duration
	pile int
}

// timeAdoption kills a worker after calm. It needs no knowledge of whose a pod is.
// Of the pods that come just after the kill, some are the dead worker's. Once they are all bound its share has been
// taken over, and whatever is pending then is the rest of the pile.
func timeAdoption(ctx context.Context, top *topology, calm time.Duration) (adoption, error) {
	const justAfter = 200 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	watch, err := top.client().CoreV1().Pods("").Watch(ctx, metav1.ListOptions{})
	if err != nil {
		return adoption{}, err
	}
	defer watch.Stop()
	death := make(chan time.Time, 1)
	defer time.AfterFunc(calm, func() {
		death <- time.Now()
		top.schedulers()[0].Kill()
	}).Stop()

	var got adoption
	var killed, cutoff time.Time
	// pending has the time at which each unbound pod was first seen.
	pending, takenOver := map[string]time.Time{}, false
	for event := range watch.ResultChan() {
		pod, is := event.Object.(*corev1.Pod)
		if !is {
			break
		}
		now := time.Now()
		if pod.Spec.NodeName != "" {
			delete(pending, pod.Name)
		} else if pending[pod.Name].IsZero() {
			pending[pod.Name] = now
		}
		if len(death) > 0 {
			killed = <-death
			cutoff = killed.Add(justAfter)
		}
		if killed.IsZero() {
			continue
		}
		got.pile = max(got.pile, len(pending))
		if now.Before(cutoff) || anyBefore(pending, cutoff) {
			continue
		}
		if takenOver || len(pending) == 0 {
			got.took = now.Sub(killed)
			return got, nil
		}
		takenOver, cutoff = true, now
	}
	return got, errors.New("the watch ended before the dead worker's pods were bound")
}

func anyBefore(times map[string]time.Time, cutoff time.Time) bool {
	for _, at := range times {
		if !at.After(cutoff) {
			return true
		}
	}
	return false
}
