package moving

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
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

// fail does what Kubernetes' node lifecycle controller does once it misses a node's heartbeats.
func (s *Stage) fail(ctx context.Context, a *act) error {
	nodes, err := s.choose(a, func(n *node) bool { return !n.down() }, func(n *node) {
		n.failed = true
		s.reviewPodsOn(n)
		for p := range n.pods {
			a.Pods += oneIf(!p.going)
		}
	})
	if err != nil {
		return err
	}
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
	return s.setReachable(ctx, nodes, true)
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

// setReachable keeps a node tainted for as long as it is not ready.
func (s *Stage) setReachable(ctx context.Context, nodes []*node, reachable bool) error {
	const status = `{"status":{"conditions":[{"type":"Ready","status":%q,"reason":%q}]}}`
	return each(ctx, len(nodes), inFlight, func(ctx context.Context, i int) error {
		n := nodes[i]
		if reachable {
			if err := s.patch(ctx, nodeResource, "", n.name, fmt.Sprintf(status, corev1.ConditionTrue, "KubeletReady"), "status"); err != nil {
				return err
			}
			return s.taint(ctx, n)
		}
		if err := s.taint(ctx, n, corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute); err != nil {
			return err
		}
		return s.patch(ctx, nodeResource, "", n.name, fmt.Sprintf(status, corev1.ConditionUnknown, "NodeStatusUnknown"), "status")
	})
}

// taint gives the node the taint unreachable with just these effects.
func (s *Stage) taint(ctx context.Context, n *node, effects ...corev1.TaintEffect) error {
	var latest *stored
	s.locked(func() { latest = n.stored })
	taints := slices.DeleteFunc(slices.Clone(decode(latest, emptyNode).Spec.Taints), func(t corev1.Taint) bool { return t.Key == corev1.TaintNodeUnreachable })
	for _, effect := range effects {
		taints = append(taints, corev1.Taint{Key: corev1.TaintNodeUnreachable, Effect: effect})
	}
	list, err := json.Marshal(taints)
	if err != nil {
		return err
	}
	return s.patch(ctx, nodeResource, "", n.name, fmt.Sprintf(`{"spec":{"taints":%s}}`, list))
}
