package runner

import (
	"context"
	"path/filepath"
	"sync"

	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/sweep"
	"github.com/podstorm/podstorm/internal/usage"
)

// topology is the processes of one cell, and their private folder.
type topology struct {
	group   *process.Group
	dir     string
	monitor *usage.Monitor

	mu       sync.Mutex
	abort    func(error)
	children map[string]*process.Child
}

func startChild[Config, Ready any](ctx context.Context, t *topology, role process.Role[Config, Ready], cfg Config) (Ready, error) {
	child, ready, err := role.Start(ctx, t.group, cfg)
	if err != nil {
		return ready, err
	}
	t.adopt(child)
	return ready, nil
}

// adopt measures the child, and takes its end for a loss unless stop brought it about.
func (t *topology) adopt(child *process.Child) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.children[child.Name()] = child
	t.monitor.Watch(child.Name(), child.PID())
	go func() {
		<-child.Done()
		if t.child(child.Name()) == child {
			t.lost(child.Err())
		}
	}()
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
func (t *topology) kubeconfig() string { return filepath.Join(t.dir, "api", kubeconfigFile) }

// child is nil for a role that is not meant to be running.
func (t *topology) child(role string) *process.Child {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.children[role]
}

// stop kills roles. Their data is thrown away, so nothing is gained by asking nicely.
func (t *topology) stop(roles ...string) {
	for _, role := range roles {
		if child := t.child(role); child != nil {
			t.mu.Lock()
			delete(t.children, role)
			t.mu.Unlock()
			child.Kill()
		}
	}
}

func (t *topology) stopScheduler() { t.stop(workerRole.Name, sweep.KubeScheduler, commandRole) }
