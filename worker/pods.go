package worker

import (
	"bytes"
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/protofield"
)

var (
	podResource = corev1.SchemeGroupVersion.WithResource("pods")
)

// podView follows the pods. It leaves another worker's new pods undecoded until they are bound or adopted.
type podView struct {
	standing  *standing
	staleness time.Duration
	log       *slog.Logger
	feed      *feed
	late      *backlog[lateChange]
	bound     boundDecoder // for the watch's goroutine

	// firstList and reached are resource versions. The scheduler has seen every binding up to reached.
	firstList, reached atomic.Uint64

	// These belong to the scheduler's goroutine.
	roster roster
	sealed map[types.UID][]byte
	// scratch holds each bound pod in turn.
	scratch corev1.Pod
}

type lateChange struct {
	due    time.Time
	change change
}

func newPodView(s *standing, f *feed, staleness time.Duration, log *slog.Logger) *podView {
	return &podView{standing: s, feed: f, staleness: staleness, log: log, late: newBacklog[lateChange](), roster: standingBy, sealed: map[types.UID][]byte{}}
}

func (v *podView) follow(ctx context.Context, api *client, tasks *sync.WaitGroup) {
	v.feed.unlisted++
	tasks.Go(func() {
		v.late.serve(ctx, feedCapacity, func(changes []lateChange) {
			for _, c := range changes {
				if wait := time.Until(c.due); wait <= 0 || pause.For(ctx, wait) == nil {
					v.feed.send(ctx, c.change)
				}
			}
		})
	})
	tasks.Go(func() {
		pods := apiwatch.Collection{Client: api.RESTClient(), Resource: podResource}
		for {
			err := v.listAndWatch(ctx, pods)
			if ctx.Err() != nil || pause.For(ctx, retryAfter(err, renewEvery/2)) != nil {
				return
			}
			v.log.Warn("listing the pods again", "error", err)
		}
	})
}

func (v *podView) listAndWatch(ctx context.Context, pods apiwatch.Collection) error {
	objects, version, err := pods.List(ctx)
	if err != nil {
		return err
	}
	list := v.decodeAll(objects)
	applied := make(chan struct{})
	send := v.sendLate
	if v.firstList.Load() == 0 {
		send = v.feed.send
	}
	send(ctx, func(s *engine.Scheduler) {
		clear(v.sealed)
		s.ReplacePods(list)
		if v.reached.Store(parseVersion(version)); v.firstList.CompareAndSwap(0, max(1, v.reached.Load())) {
			v.feed.unlisted--
		}
		close(applied)
	})
	select { // or a new pod could overtake a late list, which would delete it
	case <-applied:
	case <-ctx.Done():
	}
	w, err := pods.Watch(ctx, version)
	if err != nil {
		return err
	}
	return w.Run(ctx, func(event watch.EventType, object []byte) { v.handle(ctx, event, object) })
}

func (v *podView) handle(ctx context.Context, event watch.EventType, object []byte) {
	version := parseVersion(string(protofield.Version.Bytes(object)))
	if event == watch.Deleted {
		uid := types.UID(protofield.UID.Bytes(object))
		v.sendLate(ctx, func(s *engine.Scheduler) {
			delete(v.sealed, uid)
			s.DeletePod(uid)
			v.reached.Store(version)
		})
		return
	}
	if node := protofield.PodNode.Bytes(object); len(node) > 0 {
		if pod, err := v.bound.decode(object, node); v.readable(object, err) {
			v.sendLate(ctx, func(s *engine.Scheduler) {
				pod.copyTo(&v.scratch)
				v.set(s, &v.scratch)
				v.reached.Store(version)
			})
		}
		return
	}
	if event == watch.Added && v.isAnothers(object) {
		uid, sealed := types.UID(protofield.UID.Bytes(object)), bytes.Clone(object)
		v.feed.send(ctx, func(s *engine.Scheduler) {
			if v.sealed[uid] = sealed; v.roster.draws(hashOf(uid)) { // the roster has changed meanwhile
				v.unseal(s)
			}
			v.passPending(version)
		})
		return
	}
	if pod := new(corev1.Pod); v.readable(object, pod.Unmarshal(object)) {
		v.feed.send(ctx, func(s *engine.Scheduler) { v.set(s, pod); v.passPending(version) })
	}
}

func (v *podView) isAnothers(object []byte) bool {
	return !v.standing.roster.Load().draws(hashOf(protofield.UID.Bytes(object))) &&
		len(protofield.PodNomination.Bytes(object)) == 0 && protofield.PodConditions.Bytes(object) == nil
}

// passPending counts a change to a pending pod as reached, unless it may have overtaken a binding.
func (v *podView) passPending(version uint64) {
	if v.staleness == 0 {
		v.reached.Store(version)
	}
}

func (v *podView) set(s *engine.Scheduler, pod *corev1.Pod) {
	delete(v.sealed, pod.UID)
	s.SetPod(pod)
}

func (v *podView) sendLate(ctx context.Context, c change) {
	if v.staleness == 0 {
		v.feed.send(ctx, c)
		return
	}
	v.late.push(lateChange{time.Now().Add(v.staleness), c})
}

// adopt applies a new roster.
func (v *podView) adopt(s *engine.Scheduler, r roster) {
	v.roster = r
	s.SetShare(r.share())
	v.unseal(s)
}

func (v *podView) unseal(s *engine.Scheduler) {
	var adopted [][]byte
	maps.DeleteFunc(v.sealed, func(uid types.UID, object []byte) bool {
		drawn := v.roster.draws(hashOf(uid))
		if drawn {
			adopted = append(adopted, object)
		}
		return drawn
	})
	for _, pod := range v.decodeAll(adopted) {
		s.SetPod(pod)
	}
}

// decodeAll returns the oldest first.
func (v *podView) decodeAll(objects [][]byte) (pods []*corev1.Pod) {
	for _, object := range objects {
		if pod := new(corev1.Pod); v.readable(object, pod.Unmarshal(object)) {
			pods = append(pods, pod)
		}
	}
	slices.SortFunc(pods, func(a, b *corev1.Pod) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return pods
}

func (v *podView) readable(object []byte, err error) bool {
	if err != nil {
		v.log.Warn("cannot read a pod", "pod", string(protofield.Name.Bytes(object)), "error", err)
	}
	return err == nil
}

func parseVersion(text string) uint64 {
	version, _ := strconv.ParseUint(text, 10, 64)
	return version
}
