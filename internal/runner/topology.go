package runner

import (
	"context"
	"path/filepath"
	"slices"
	"sync"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/usage"
)

// topology is the processes of one cell, and their private folder.
type topology struct {
	group   *process.Group
	dir     string
	monitor *usage.Monitor
	metrics metricsPlan
	// agents are those that run a member.
	agents []*agent.Remote

	mu    sync.Mutex
	abort func(error)
	roles map[string][]*member
}

// join starts the members side by side, since one may wait for the others. The end of one is a loss, unless it was killed as a member.
func (t *topology) join(ctx context.Context, role string, members ...*member) error {
	for _, m := range members {
		m.topology = t
	}
	t.mu.Lock()
	t.roles[role] = members
	t.mu.Unlock()

	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var all sync.WaitGroup
	var first sync.Once
	var failure error
	for _, m := range members {
		all.Go(func() {
			if err := m.Restart(ctx); err != nil {
				first.Do(func() { failure = err })
				fail(err)
			}
		})
	}
	all.Wait()
	return failure
}

// localMember runs role as a child. Each start reads cfg anew, and gives ready, if set, the child's answer.
func localMember[Config, Ready any](t *topology, role process.Role[Config, Ready], cfg *Config, ready func(Ready) error) *member {
	return &member{start: func(ctx context.Context) (incarnation, error) {
		child, answer, err := role.Start(ctx, t.group, *cfg)
		if err != nil {
			return nil, err
		}
		if ready != nil {
			if err := ready(answer); err != nil {
				child.Kill()
				return nil, err
			}
		}
		return t.measured(child), nil
	}}
}

func (t *topology) measured(child *process.Child) incarnation {
	t.monitor.Watch(child.Name(), child.PID())
	return localChild{child, t.monitor}
}

// members lists a role's members, killed ones too. A service that the run was given has none.
func (t *topology) members(role string) []*member {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.roles[role]
}

// schedulers lists the workers, or the one other scheduler.
func (t *topology) schedulers() []*member {
	return slices.Concat(t.members(roles.Worker.Name), t.members(sweep.KubeScheduler), t.members(commandRole))
}

// onLoss says what to call when a child ends unasked.
func (t *topology) onLoss(abort func(error)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.abort = abort
}

func (t *topology) lost(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.abort(err)
}

// kubeconfig is where the cell's cluster leaves one.
func (t *topology) kubeconfig() string { return filepath.Join(t.dir, "api", "kubeconfig") }

// stop kills roles. Their data is thrown away, so nothing is gained by asking nicely.
func (t *topology) stop(names ...string) {
	for _, role := range names {
		for _, m := range t.members(role) {
			m.Kill()
		}
	}
}

func (t *topology) stopScheduler() { t.stop(roles.Worker.Name, sweep.KubeScheduler, commandRole) }
