package moving

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// Cordon returns when the view shows it, as Uncordon does.
func (s *Stage) Cordon(ctx context.Context, node string) error { return s.setCordon(ctx, node, true) }

// Uncordon opens a node to new pods again.
func (s *Stage) Uncordon(ctx context.Context, node string) error {
	return s.setCordon(ctx, node, false)
}

// setCordon also does the node controller's part: its taint takes the node out of a spread that honours taints.
func (s *Stage) setCordon(ctx context.Context, name string, cordoned bool) error {
	var n *node
	s.locked(func() { n = s.node(name) })
	err := s.changeSpec(ctx, n, func(spec *nodeSpec) {
		if spec.Unschedulable = cordoned; cordoned {
			spec.taint(corev1.TaintNodeUnschedulable, corev1.TaintEffectNoSchedule)
		} else {
			spec.taint(corev1.TaintNodeUnschedulable)
		}
	})
	if err != nil {
		return err
	}
	return s.await(ctx, "cordon yet to show", func() int { return oneIf(n.exists && n.cordoned != cordoned) })
}

// setReachable keeps a node tainted for as long as it is not ready.
func (s *Stage) setReachable(ctx context.Context, nodes []*node, reachable bool) error {
	const status = `{"status":{"conditions":[{"type":"Ready","status":%q,"reason":%q}]}}`
	return each(ctx, len(nodes), inFlight, func(ctx context.Context, i int) error {
		n := nodes[i]
		taint := func(effects ...corev1.TaintEffect) error {
			return s.changeSpec(ctx, n, func(spec *nodeSpec) { spec.taint(corev1.TaintNodeUnreachable, effects...) })
		}
		if reachable {
			if err := s.patch(ctx, nodeResource, "", n.name, fmt.Sprintf(status, corev1.ConditionTrue, "KubeletReady"), "status"); err != nil {
				return err
			}
			return taint()
		}
		if err := taint(corev1.TaintEffectNoSchedule, corev1.TaintEffectNoExecute); err != nil {
			return err
		}
		return s.patch(ctx, nodeResource, "", n.name, fmt.Sprintf(status, corev1.ConditionUnknown, "NodeStatusUnknown"), "status")
	})
}

// nodeSpec is what the stage changes of a node's. A patch replaces all taints.
type nodeSpec struct {
	Unschedulable bool           `json:"unschedulable"`
	Taints        []corev1.Taint `json:"taints"`
}

// taint leaves the key with just these effects.
func (n *nodeSpec) taint(key string, effects ...corev1.TaintEffect) {
	n.Taints = slices.DeleteFunc(n.Taints, func(t corev1.Taint) bool { return t.Key == key })
	for _, effect := range effects {
		n.Taints = append(n.Taints, corev1.Taint{Key: key, Effect: effect})
	}
}

// changeSpec builds on what it wrote last, which the view may not show yet: a node can fail while it is drained.
func (s *Stage) changeSpec(ctx context.Context, n *node, change func(*nodeSpec)) error {
	n.writing.Lock()
	defer n.writing.Unlock()
	if n.written == nil {
		var latest *stored
		if s.locked(func() { latest = n.stored }); latest == nil {
			return nil
		}
		spec := decode(latest, emptyNode).Spec
		n.written = &nodeSpec{spec.Unschedulable, slices.Clone(spec.Taints)}
	}
	change(n.written)
	spec, err := json.Marshal(n.written)
	if err != nil {
		return err
	}
	return s.patch(ctx, nodeResource, "", n.name, fmt.Sprintf(`{"spec":%s}`, spec))
}
