package profile

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/podstorm/podstorm/internal/yamldoc"
)

// RetryGrace is how long a scheduler may take to retry a pod that has room again. It is above kube-scheduler's longest backoff.
const RetryGrace = 15 * time.Second

// shortestRound keeps a controller from taking the CPU of what is measured.
const shortestRound = 50 * time.Millisecond

// Autoscale lets a pool grow and shrink. Min and Max scale with the cluster.
type Autoscale struct {
	Min int `json:"min"`
	Max int `json:"max"`
	// Boot runs from the decision to add a node until it joins.
	Boot metav1.Duration `json:"boot"`
}

// Autoscaler is what the pools with Autoscale have in common.
type Autoscaler struct {
	Every metav1.Duration `json:"every"`
	// Consolidate is nil if no node is ever removed.
	Consolidate *Consolidation `json:"consolidate,omitempty"`
}

// Consolidation removes a node whose pods have requested less than Below percent of it for After.
type Consolidation struct {
	Below int             `json:"below"`
	After metav1.Duration `json:"after"`
	// Timeout gives up a drain.
	Timeout metav1.Duration `json:"timeout"`
}

func (l *loader) autoscaler() {
	at, scales := l.root.Key("autoscaler"), false
	for i, pool := range l.Cluster.Pools {
		if pool.Autoscale != nil {
			scales = true
			checkAutoscale(l.root.At("cluster.pools").Index(i).Key("autoscale"), &pool)
		}
	}
	if !scales {
		if at.Exists() {
			at.Problemf("no pool may grow: give one autoscale: {min: 1, max: 10, boot: 2s}")
		}
		return
	}
	l.Autoscaler = cmp.Or(l.Autoscaler, &Autoscaler{})
	checkRound(at.Key("every"), &l.Autoscaler.Every)
	if c, at := l.Autoscaler.Consolidate, at.Key("consolidate"); c != nil {
		orDefault(at.Key("below"), &c.Below, 50)
		within(at.Key("below"), c.Below, 1, 100)
		orDefault(at.Key("after"), &c.After.Duration, 5*time.Second)
		checkDelay(at.Key("after"), c.After.Duration)
		orDefault(at.Key("timeout"), &c.Timeout.Duration, 30*time.Second)
		checkDuration(at.Key("timeout"), c.Timeout.Duration)
	}
}

func checkAutoscale(at yamldoc.Value, pool *Pool) {
	a := pool.Autoscale
	if within(at.Key("min"), a.Min, 0, maxNodes) && a.Min > max(0, pool.Nodes) {
		at.Key("min").Problemf("the pool starts with %d nodes, which is fewer: lower min, or raise nodes", pool.Nodes)
	}
	if most := at.Key("max"); needs(most, "how many nodes the pool may have") && within(most, a.Max, 1, maxNodes) && a.Max < pool.Nodes {
		most.Problemf("the pool starts with %d nodes, which is more: raise max, or lower nodes", pool.Nodes)
	}
	checkDelay(at.Key("boot"), a.Boot.Duration)
}

func checkRound(at yamldoc.Value, every *metav1.Duration) {
	if orDefault(at, &every.Duration, time.Second); every.Duration < shortestRound || every.Duration >= maxSchedule {
		at.Problemf("%v is out of range: give %v or more, and less than 24h", every.Duration, shortestRound)
	}
}

func checkDelay(at yamldoc.Value, d time.Duration) {
	if d < 0 || d >= maxSchedule {
		at.Problemf("%v is out of range: give 0s or more, and less than 24h", d)
	}
}

// ControllerPatience is the longest that the autoscaler and the descheduler may be busy while the cluster stands still.
func (p *Profile) ControllerPatience() (longest time.Duration) {
	if a := p.Autoscaler; a != nil {
		longest = RetryGrace
		for _, pool := range p.Cluster.Pools {
			if pool.Autoscale != nil {
				longest = max(longest, pool.Autoscale.Boot.Duration)
			}
		}
		if c := a.Consolidate; c != nil {
			longest = max(longest, c.After.Duration, c.Timeout.Duration)
		}
		longest += 3 * a.Every.Duration
	}
	if d := p.Descheduler; d != nil {
		longest = max(longest, d.Start.Duration+3*d.Every.Duration)
	}
	return longest
}
