package measure

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/protofield"
	"github.com/podstorm/podstorm/internal/result"
)

var (
	podReason = protofield.In[corev1.Pod]("status.reason")
)

// life is how far a kubelet has taken a bound pod. It only moves forward.
type life uint8

const (
	notFollowed life = iota
	starting
	// mortal is running, with a lifetime.
	mortal
	immortal
	rejected
	over
	lives
)

// FollowStarts has the ledger follow bound pods until they run and end. It must come before the first offer.
func (l *Ledger) FollowStarts() { l.followsStarts = true }

func lifeOf(change watch.EventType, pod []byte) life {
	switch phase := corev1.PodPhase(protofield.PodPhase.Bytes(pod)); {
	case phase == corev1.PodFailed && len(podReason.Bytes(pod)) > 0:
		return rejected
	case phase == corev1.PodFailed, phase == corev1.PodSucceeded, change == watch.Deleted:
		return over
	case phase != corev1.PodRunning:
		return starting
	}
	if _, ends := protofield.Annotations.Lookup(pod, apiext.LifetimeAnnotation); ends {
		return mortal
	}
	return immortal
}

func (l *Ledger) live(t *trace, now life, at time.Duration) {
	if now <= t.life || t.life == rejected {
		return
	}
	if t.running == 0 && (now == mortal || now == immortal) {
		t.running = at
	}
	l.lives[t.life]--
	l.lives[now]++
	t.life = now
}

// startup covers the same pods as latency does.
func (f *figures) startup() {
	if f.cell.LatencyMs == nil {
		return
	}
	whole, afterBinding := f.histogram(result.Startup), f.histogram(result.Kubelet)
	never := f.cell.LatencyMs.Samples
	for i := range f.traces {
		switch t := &f.traces[i]; {
		case t.running > 0:
			f.record(whole, t.running-t.intended)
			f.record(afterBinding, t.running-t.bound)
			never--
		case t.life == rejected:
			f.cell.Rejected++
		}
	}
	f.warnOfFullCluster()
	f.cell.StartupMs, f.cell.KubeletMs = result.Summarize(whole, never), result.Summarize(afterBinding, 0)
}

func (f *figures) warnOfFullCluster() {
	waited := 0
	for i := range f.traces {
		if t := &f.traces[i]; t.refused && t.state == bound {
			waited++
		}
	}
	// Fewer cannot set the p99.
	if waited > f.cell.Pods.Bound/100 {
		f.cell.Warnings = append(f.cell.Warnings, "pods were unschedulable before they bound, so free room sets these figures, and not only the scheduler")
	}
}
