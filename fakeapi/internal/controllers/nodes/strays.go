package nodes

import (
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/fakeapi/internal/reconcile"
	"github.com/podstorm/podstorm/fakeapi/internal/registry"
	"github.com/podstorm/podstorm/fakeapi/internal/store"
	"github.com/podstorm/podstorm/internal/keyspace"
)

// strays removes the pods of deleted nodes. Without kubelets, it follows no pods until a node is deleted.
type strays struct {
	reconcile.Agenda
	store             *store.Store
	kubelets          bool
	nodeFeed, podFeed *reconcile.Feed
	residents         residents
	// deleted has the nodes that were seen to go, and are not back.
	deleted map[string]bool
}

// NewStrays returns the controller of pods whose node does not exist.
func NewStrays(s *store.Store, r *registry.Registry) reconcile.Controller {
	return &strays{store: s, kubelets: r.HasKubelets(), nodeFeed: reconcile.NewFeed(s, "nodes"), residents: residents{}, deleted: map[string]bool{}}
}

func (s *strays) Feeds() []*reconcile.Feed {
	if s.podFeed == nil {
		return []*reconcile.Feed{s.nodeFeed}
	}
	return []*reconcile.Feed{s.nodeFeed, s.podFeed}
}

func (s *strays) Plan(now time.Time) ([][]registry.Write, error) {
	err := s.nodeFeed.Drain(func(c reconcile.Change) error {
		_, _, name := c.Key.Split()
		if delete(s.deleted, name); c.After == nil {
			s.deleted[name] = true
			for pod := range s.residents[name] {
				s.Add(pod)
			}
		}
		return nil
	})
	if err != nil || s.podFeed == nil && !s.kubelets && len(s.deleted) == 0 {
		return nil, err
	}
	if s.podFeed == nil {
		s.podFeed = reconcile.NewSlowFeed(s.store, "pods")
	}
	err = s.podFeed.Drain(func(c reconcile.Change) error {
		if s.isMissing(s.residents.follow(c)) {
			s.Add(c.Key)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.Work(now, s.planPod)
}

func (s *strays) isMissing(node string) bool {
	return node != "" && s.store.Get(keyspace.Key("nodes", "", node)) == nil
}

func (s *strays) planPod(key keyspace.ObjectKey, _ time.Time) ([][]registry.Write, error) {
	pod, err := reconcile.Decode[corev1.Pod](s.store.Get(key))
	if pod == nil || err != nil || !s.isMissing(pod.Spec.NodeName) {
		return nil, err
	}
	switch grace := pod.DeletionGracePeriodSeconds; {
	case grace != nil && *grace == 0:
		// Only finalizers hold it.
		return nil, nil
	case s.deleted[pod.Spec.NodeName] || pod.Status.StartTime != nil:
		// A start time shows that the node once existed, even after a restart.
		if pod.Status.Phase != corev1.PodSucceeded && pod.Status.Phase != corev1.PodFailed {
			pod.Status.Phase = corev1.PodFailed
			registry.MarkDisrupted(pod, "DeletionByPodGC", "PodGC: node no longer exists")
		}
	default:
		return nil, nil
	}
	return [][]registry.Write{{{Object: pod, Remove: true}}}, nil
}
