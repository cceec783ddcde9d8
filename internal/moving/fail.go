package moving

import (
	"context"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/protofield"
)

// defaultToleration is what the API server gives a pod that says nothing of unreachable nodes.
const defaultToleration = 300 * time.Second

var (
	podTolerations    = protofield.In[corev1.Pod]("spec.tolerations")
	tolerationKey     = protofield.In[corev1.Toleration]("key")
	tolerationEffect  = protofield.In[corev1.Toleration]("effect")
	tolerationSeconds = protofield.In[corev1.Toleration]("tolerationSeconds")
)

// toleratedOutage is how long the pod stays on an unreachable node. The first toleration that matches decides.
func toleratedOutage(pod []byte) time.Duration {
	for toleration := range podTolerations.Each(pod) {
		key, effect := string(tolerationKey.Bytes(toleration)), string(tolerationEffect.Bytes(toleration))
		if key != "" && key != corev1.TaintNodeUnreachable || effect != "" && effect != string(corev1.TaintEffectNoExecute) {
			continue
		}
		seconds, size := protowire.ConsumeVarint(tolerationSeconds.Bytes(toleration))
		if size < 0 || int64(seconds) >= int64(never/time.Second) {
			return never
		}
		return time.Duration(max(0, int64(seconds))) * time.Second
	}
	return 0
}

// overdue says that the pod has stayed on its failed node for as long as the step lets it.
func (p *pod) overdue() bool { return !p.going && p.node.evicting && p.tolerates == defaultToleration }

// cutOff wants the lock.
func (s *Stage) cutOff(n *node) {
	n.failed, n.inOutage = true, true
	s.reviewPodsOn(n)
}

// fail does what Kubernetes' node lifecycle controller does once it misses a node's heartbeats.
func (s *Stage) fail(ctx context.Context, a *act, nodes []*node) error {
	failed := s.clock()
	if err := s.setReachable(ctx, nodes, false); err != nil {
		return err
	}
	lasts, toleration := a.For.Duration, a.Toleration.Duration
	if lasts == 0 {
		err := s.evictOverdue(ctx, nodes, failed+toleration, failed+toleration)
		// A binding that was under way may yet bring a pod.
		s.linger(ctx, func() error { return s.evictOverdue(ctx, nodes, failed+toleration, never) })
		return err
	}
	if err := s.evictOverdue(ctx, nodes, failed+toleration, failed+lasts); err != nil {
		return err
	}
	s.locked(func() {
		for _, n := range nodes {
			n.failed, n.evicting = false, false
			s.reviewPodsOn(n)
		}
	})
	defer s.locked(func() {
		for _, n := range nodes {
			n.inOutage = false
		}
	})
	return s.setReachable(ctx, nodes, true)
}

// Stranded counts the storm's pods that cannot start, because their node has failed.
func (s *Stage) Stranded() (count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, n := range s.nodes {
		if n.failed {
			for p := range n.pods {
				count += oneIf(p.group.storm && !p.started && !p.ended)
			}
		}
	}
	return count
}

// evictOverdue returns at until. From from on, it deletes the pods that have only the default toleration.
func (s *Stage) evictOverdue(ctx context.Context, nodes []*node, from, until time.Duration) error {
	if err := pause.For(ctx, min(from, until)-s.clock()); err != nil || from > until {
		return err
	}
	for {
		var overdue []*pod
		s.locked(func() {
			for _, n := range nodes {
				n.evicting = true
				for p := range n.pods {
					if p.overdue() {
						overdue = append(overdue, p)
					}
				}
			}
		})
		if err := s.deleteAll(ctx, overdue); err != nil || s.clock() >= until {
			return err
		}
		if err := pause.For(ctx, min(look, until-s.clock())); err != nil {
			return err
		}
	}
}
