package scenario

import (
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/profile"
)

// Churns says that each measured pod that binds makes an older one leave.
func (s *Storm) Churns() bool { return s.offer.Churn }

// lasting counts the leading slots whose pods add to the cluster. With churn, the later ones only replace others.
func (s *Storm) lasting() int {
	if s.Churns() {
		return s.Warmup()
	}
	return s.Len()
}

func checkChurn(p *profile.Profile, fullness int) error {
	if p.Load.Arrival.Shape == profile.Trace && (p.Load.Churn || fullness > 0) {
		return errors.New("a trace decides when its pods leave and how full the cluster gets, so it allows no churn, fullness or capacity search: vary --rate or --nodes, or add cluster.placed")
	}
	if !p.Load.Churn {
		return nil
	}
	for _, w := range p.Workloads {
		if lifetimeOf(p.PodOf(w)) != nil {
			return fmt.Errorf("churn decides when pods leave, but workload %s has a lifetime: remove the lifetime", w.Name)
		}
	}
	if fullness == 100 {
		return fmt.Errorf("%s: with churn a pod leaves once its successor is bound, and a fullness of 100%% has no room for that: ask for less", p.FullnessAt[fullness])
	}
	return nil
}

// fillingOf returns the pods that stand in for each workload to reach a fullness. They are the last of placed.
func (l layout) fillingOf(storm *Storm, placed []*corev1.Pod) map[*Workload][]*corev1.Pod {
	for _, hosts := range l.hosts {
		placed = placed[len(hosts):]
	}
	filling := map[*Workload][]*corev1.Pod{}
	for _, in := range l.filling {
		filling[&storm.workloads[in.index]], placed = placed[:len(in.placedBefore)], placed[len(in.placedBefore):]
	}
	return filling
}
