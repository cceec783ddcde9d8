package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/podstorm/podstorm/engine/cluster"
	"github.com/podstorm/podstorm/engine/internal/queue"
	"github.com/podstorm/podstorm/internal/schedrules"
)

// Config is what a Scheduler needs. Only the backoffs have defaults, which are kube-scheduler's.
type Config struct {
	Profiles                   []Profile
	InitialBackoff, MaxBackoff time.Duration
	Now                        func() time.Time
	// Random breaks ties between the best nodes.
	Random *rand.Rand
	Output Output
	// Shards has a member of a team try its share of the nodes before the rest.
	Shards bool
	// BestOf above 1 picks a random one of the best so many nodes. With 0, a member
	// of a team acts for a while after each conflict as if Shards were set.
	BestOf int
	// Packs says that scoring favours full nodes, so that a whole team would want
	// the same one. With BestOf 0, its members then do not wait for a conflict.
	Packs bool
}

// Output carries out a Scheduler's decisions. It is called from Step, and must not block.
type Output interface {
	// Bind is to make the binding, and call its Done once the outcome is certain.
	Bind(b *Binding)
	// Report tells of an attempt that did not place its pod.
	Report(failure Failure)
	// Evict is to delete the victims and clear the displaced nominations, and then call Done.
	Evict(e *Eviction)
}

// Failure is the content of a PodScheduled=False condition.
type Failure struct {
	Pod *corev1.Pod
	// Reason is corev1.PodReasonUnschedulable or corev1.PodReasonSchedulerError.
	Reason  string
	Message string
	// Nomination is the new status.nominatedNodeName: nil leaves it alone, and "" clears it.
	Nomination *string
	// Scheduler is the name of the pod's profile.
	Scheduler string
}

// Scheduler places pods. Its methods belong to one goroutine, so a cycle takes
// no lock and sees no change; other goroutines reach it only through a Binding or an Eviction.
type Scheduler struct {
	now    func() time.Time
	random *rand.Rand
	output Output

	cluster    *cluster.Cluster
	frameworks map[string]*Framework
	start      int // where the next search begins, whatever its profile

	share     Share
	shards    bool
	bestOf    int
	packs     bool
	shard     []cluster.NodeID // nil until it is needed
	waryUntil time.Time
	attempts  int

	queue   *queue.Queue[*pendingPod]
	pending map[types.UID]*pendingPod  // ours, and not yet seen bound
	bound   map[types.UID]*cluster.Pod // anyone's

	held         []*Binding // those that a plugin can still reject, oldest first
	nextDeadline time.Time  // no wait in held ends sooner; zero if there is none
	mailbox      mailbox
	goroutines   sync.WaitGroup
}

// pendingPod is in the queue, or has a binding, or was set aside until its eviction is done.
type pendingPod struct {
	item      queue.Item[*pendingPod]
	pod       *cluster.Pod // the latest version seen
	framework *Framework
	binding   *Binding

	queued    time.Time
	attempts  int
	nominated string // as the cluster has it
	evicting  bool
	foreign   bool // another member's to schedule, so in no line of the queue for long
	conflicts int
	rejectors pluginSet // of its last attempt, or the plugin that gates it
}

// New returns a Scheduler with an empty cluster.
func New(config Config) (*Scheduler, error) {
	if config.Now == nil || config.Random == nil || config.Output == nil || len(config.Profiles) == 0 {
		return nil, errors.New("engine.Config needs Now, Random, Output and at least one profile")
	}
	initial, limit := cmp.Or(config.InitialBackoff, schedrules.DefaultInitialBackoff), cmp.Or(config.MaxBackoff, schedrules.DefaultMaxBackoff)
	if initial < 0 || limit < initial {
		return nil, fmt.Errorf("backoff from %s up to %s: both must be positive, and the first no greater", initial, limit)
	}
	s := &Scheduler{
		now:        config.Now,
		random:     config.Random,
		output:     config.Output,
		shards:     config.Shards,
		bestOf:     config.BestOf,
		packs:      config.Packs,
		cluster:    cluster.New(),
		frameworks: map[string]*Framework{},
		queue:      queue.New[*pendingPod](initial, limit),
		pending:    map[types.UID]*pendingPod{},
		bound:      map[types.UID]*cluster.Pod{},
		mailbox:    mailbox{ready: make(chan struct{}, 1)},
	}
	for _, profile := range config.Profiles {
		name := cmp.Or(profile.SchedulerName, corev1.DefaultSchedulerName)
		if s.frameworks[name] != nil {
			return nil, fmt.Errorf("two profiles have the schedulerName %s; rename one", name)
		}
		framework, err := NewFramework(s.cluster, profile)
		if err != nil {
			return nil, err
		}
		s.frameworks[name] = framework
	}
	return s, nil
}

// Step takes in the news from bindings, then runs one scheduling cycle if a
// pod is ready for it. When it returns false, there is nothing to do before
// the cluster changes, Woken fires or NextDue comes. PreBind and Bind plugins run under ctx.
func (s *Scheduler) Step(ctx context.Context) bool {
	now := s.now()
	for _, letter := range s.mailbox.collect() {
		s.read(ctx, letter)
	}
	s.expireWaits(now)
	for item := s.queue.Pop(now); item != nil; item = s.queue.Pop(now) {
		if p := item.Value; !p.evicting && !p.foreign && s.admit(p) {
			s.attempt(ctx, p, now)
			return true
		}
	}
	return false
}

// admit runs PreEnqueue for a pod that is in no line of the queue, and parks it if that refuses.
func (s *Scheduler) admit(p *pendingPod) bool {
	if gate, _ := p.framework.gate(p.pod); gate != 0 {
		p.rejectors = gate
		s.queue.Hold(&p.item, uint32(p.framework.interest(gate)), s.now())
		return false
	}
	if p.queued.IsZero() {
		p.queued = s.now()
	}
	return true
}

// Woken fires when a Binding or an Eviction has news for Step.
func (s *Scheduler) Woken() <-chan struct{} { return s.mailbox.ready }

// NextDue returns when a backoff or a wait ends next, or zero if none is running.
func (s *Scheduler) NextDue() time.Time { return earlier(s.queue.NextDue(), s.nextDeadline) }

// Wait returns once no PreBind or Bind plugin is running. End their context first.
func (s *Scheduler) Wait() { s.goroutines.Wait() }

// earlier takes zero for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
