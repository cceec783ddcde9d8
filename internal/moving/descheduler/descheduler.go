package descheduler

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	configv1 "k8s.io/kube-scheduler/config/v1"

	"github.com/podstorm/podstorm/internal/moving"
	"github.com/podstorm/podstorm/internal/moving/whatif"
	"github.com/podstorm/podstorm/internal/pause"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// The skew is counted every sampleInterval, or so much less often that it takes one part in restPerSample of the time.
const sampleInterval, restPerSample = 100 * time.Millisecond, 20

// descheduler belongs to the goroutine of Run, but for settled and vigil.
type descheduler struct {
	stage  *moving.Stage
	config *configv1.KubeSchedulerConfiguration
	// settings is nil if the skew is only followed.
	settings *profile.Descheduler

	history history
	stamina map[spreadID]*stamina
	drift   result.Drift
	// lastRound is the stage's count of changes before the latest round.
	lastRound uint64
	// settled is the count at which nothing was left to do, or nil.
	settled atomic.Pointer[uint64]
	vigil   moving.Vigil
}

// New returns nil unless a template has a spread constraint, and something can change the cluster during the storm.
// Without a descheduler in the profile, the controller evicts nothing.
func New(stage *moving.Stage, p *profile.Profile) moving.Controller {
	spreads := func(pod *corev1.Pod) bool { return len(pod.Spec.TopologySpreadConstraints) > 0 }
	changes := p.Descheduler != nil || p.Autoscaler != nil || len(p.Steps) > 0
	if !changes || !slices.ContainsFunc(slices.Collect(maps.Values(p.Templates)), spreads) {
		return nil
	}
	d := &descheduler{
		stage: stage, config: p.SchedulerConfig(stage.Point()), settings: p.Descheduler,
		history: history{rules: map[rule]*result.Spread{}}, stamina: map[spreadID]*stamina{},
	}
	if s := d.settings; s != nil {
		d.vigil.Length = profile.RetryGrace + s.Start.Duration + 2*s.Every.Duration
	}
	return d
}

func (d *descheduler) Busy() bool { return d.vigil.Lasts() && d.needsRound(d.stage.Changes()) }

// needsRound says that there may be something to repair at that count of changes.
func (d *descheduler) needsRound(changes uint64) bool {
	settled := d.settled.Load()
	return d.settings != nil && (settled == nil || *settled != changes)
}

func (d *descheduler) Run(ctx context.Context) error {
	var nextRound time.Duration
	if d.settings != nil {
		nextRound = d.settings.Start.Duration
	}
	for d.stage.Now() < 0 {
		if !tick(ctx) {
			return nil
		}
	}
	// The last sample is of the cell's end.
	defer func() { d.sample(d.stage.Now()) }()
	for ctx.Err() == nil {
		began, changes := d.stage.Now(), d.stage.Changes()
		snapshot, spreads := d.sample(began)
		rest := max(sampleInterval, restPerSample*(d.stage.Now()-began))
		switch {
		case d.settings == nil:
		case !slices.ContainsFunc(spreads, (*spread).isBroken):
			clear(d.stamina)
			d.settled.Store(&changes)
		case began >= nextRound && d.needsRound(changes):
			if err := d.round(ctx, snapshot, spreads, changes); err != nil {
				return fmt.Errorf("the descheduler failed: %w", err)
			}
			nextRound = began + d.settings.Every.Duration
		}
		d.sleep(ctx, rest, nextRound, changes)
	}
	return nil
}

func (d *descheduler) sample(now time.Duration) (moving.Snapshot, []*spread) {
	snapshot := d.stage.Snapshot()
	spreads := spreadsOf(snapshot, d.stage.WorkloadOf)
	d.history.note(spreads, now.Seconds())
	return snapshot, spreads
}

// sleep returns once the cluster has changed and rest has passed, or a round is due that has something to do.
func (d *descheduler) sleep(ctx context.Context, rest, nextRound time.Duration, sampled uint64) {
	for rested := d.stage.Now() + rest; tick(ctx); {
		if now := d.stage.Now(); now >= rested && d.stage.Changes() != sampled || now >= nextRound && d.needsRound(sampled) {
			return
		}
	}
}

// tick waits a moment, and is false if ctx ends first.
func tick(ctx context.Context) bool {
	return pause.For(ctx, sampleInterval/5) == nil
}

func (d *descheduler) round(ctx context.Context, snapshot moving.Snapshot, spreads []*spread, changes uint64) error {
	w, err := whatif.New(d.config, snapshot)
	if err != nil {
		return err
	}
	whole := whatif.Whole(snapshot)
	p := &planner{world: w, spreads: spreads, movable: func(pod *corev1.Pod, workload string) bool {
		return whole[whatif.OwnerOf(pod)] && d.stage.Replaceable(pod) && d.stage.WorkloadOf(pod) == workload
	}}
	before, missed := d.drift, map[types.UID]bool{}
	for _, s := range spreads {
		if !s.isBroken() {
			delete(d.stamina, s.spreadID)
		} else if err := d.repair(ctx, p, s, d.settings.MaxEvictions-(d.drift.Evictions-before.Evictions), missed); err != nil {
			return err
		}
	}
	if len(missed) > 0 {
		d.drift.Refused += refusals(d.stage.Snapshot(), missed)
	}
	// A budget's status follows its pods a moment later, and that counts as no change.
	budgetMayLag := d.drift.Refused > before.Refused && changes != d.lastRound
	if d.lastRound = changes; d.drift.Evictions == before.Evictions && !budgetMayLag {
		d.settled.Store(&changes)
	}
	return nil
}

// refusals counts the missed pods that a budget kept, and not those that a scale-down or a drain took first.
func refusals(snapshot moving.Snapshot, missed map[types.UID]bool) (count int) {
	for _, pod := range snapshot.Pods {
		staysThere := func(node *corev1.Node) bool { return node.Name == pod.Spec.NodeName && whatif.InService(node) }
		if missed[pod.UID] && pod.DeletionTimestamp == nil && slices.ContainsFunc(snapshot.Nodes, staysThere) {
			count++
		}
	}
	return count
}

// repair evicts up to limit pods for one spread. It stops at the first that it cannot, and adds that to missed.
func (d *descheduler) repair(ctx context.Context, p *planner, s *spread, limit int, missed map[types.UID]bool) error {
	h := result.Happening{By: "descheduler", Kind: "evict", Start: d.stage.Now().Seconds()}
	unevenness := s.unevenness()
	pods := p.repair(s, limit)
	if len(pods) == 0 {
		return nil
	}
	if d.stamina[s.spreadID] == nil {
		d.stamina[s.spreadID] = &stamina{}
	}
	if !d.stamina[s.spreadID].allows(unevenness) {
		return nil
	}
	for _, pod := range pods {
		evicted, err := d.stage.Evict(ctx, pod)
		if err != nil {
			return err
		}
		if !evicted {
			missed[pod.UID] = true
			break
		}
		h.Pods++
		d.drift.Evictions++
		d.history.rules[s.rule].Evictions++
	}
	if h.Pods > 0 {
		d.vigil.Renew()
		d.stamina[s.spreadID].fruitless++
		h.Label, h.End = fmt.Sprintf("evict %d of %s to spread it over %s", h.Pods, s.workload, s.TopologyKey), d.stage.Now().Seconds()
		d.stage.Log(h)
	}
	return nil
}

func (d *descheduler) Record(m *result.Moving) {
	if d.drift.Descheduler, d.drift.Spreads = d.settings != nil, d.history.spreads(); d.drift.Spreads != nil {
		m.Drift = &d.drift
	}
}
