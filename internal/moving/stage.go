package moving

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Controller acts on a stage for as long as the cell lasts.
type Controller interface {
	// Run begins before the Deployments are made, and returns nil when ctx ends.
	Run(ctx context.Context) error
	// Busy keeps the cell from ending. It is called while Run runs.
	Busy() bool
	// Record comes after Run has returned.
	Record(*result.Moving)
}

// Clock is the one that times the storm's pods.
type Clock interface {
	Now() time.Duration
	FirstArrival() (at time.Duration, offered bool)
}

// Options describe the cell.
type Options struct {
	Profile *profile.Profile
	Point   sweep.Point
	Storm   *scenario.Storm
	API     *rest.Config
	Clock   Clock
	// Outage is how much longer anything may take because of the cell's faults.
	Outage time.Duration
	// Fail ends the cell, for a step or a controller that cannot go on.
	Fail func(error)
}

// Stage is the cluster of one cell: a view of it, and the ways to change it.
// It is safe for concurrent use, and its requests outlast a restart of the API server.
type Stage struct {
	options Options
	profile *profile.Profile
	client  rest.Interface
	// patience is how long anything may go without progress.
	patience    time.Duration
	controllers []Controller
	// evictions bounds the open requests of all drains together.
	evictions *semaphore.Weighted

	// stop ends all tasks. steps are those of them that the cell waits for.
	stop         context.CancelFunc
	tasks, steps sync.WaitGroup
	// nodesListed is the version of the first list of nodes.
	nodesListed uint64

	mu sync.Mutex
	view
	figures
	groups
	pools map[string]*pool
	// origin is the first measured arrival on the clock, or never.
	origin time.Duration
	// lingering says that something which began before the storm goes on during it.
	lingering bool
	draining  int
}

// New sends no request. Start and Close must follow.
func New(options Options) (*Stage, error) {
	client, err := apiwatch.NewClient(options.API)
	if err != nil {
		return nil, err
	}
	p := options.Profile
	return &Stage{
		options: options, profile: p, client: client, stop: func() {}, origin: never, evictions: semaphore.NewWeighted(inFlight),
		patience: p.Load.Timeout.Duration + options.Outage + p.ControllerPatience(),
		view:     newView(), groups: newGroups(p), pools: newPools(p, options.Point.Nodes),
	}, nil
}

// Point is the cell.
func (s *Stage) Point() sweep.Point { return s.options.Point }

// Scaled is a count of the profile's at the cell's size.
func (s *Stage) Scaled(count int) int { return s.profile.Scaled(count, s.options.Point.Nodes) }

// Now is the time since the first measured arrival. Before that, it is negative and stands still.
func (s *Stage) Now() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.begun() {
		return -time.Second
	}
	return s.clock() - s.origin
}

func (s *Stage) clock() time.Duration { return s.options.Clock.Now() }

// begun says whether the first measured pod has arrived. It wants the lock.
func (s *Stage) begun() bool {
	if s.origin == never {
		if at, offered := s.options.Clock.FirstArrival(); offered {
			s.origin = at
		}
	}
	return s.origin != never
}

// Changes grows whenever a node or a pod changes in a way that bears on where pods can go.
func (s *Stage) Changes() uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.changes
}

// Made says whether a step or a joining node brought a pod of this name.
func (s *Stage) Made(namespace, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.own[apiext.PodName{Namespace: namespace, Name: name}] != nil
}

// StillUntil is a resource version up to which nothing had moved.
func (s *Stage) StillUntil() uint64 { return s.nodesListed }

// locked runs change under the lock.
func (s *Stage) locked(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}
