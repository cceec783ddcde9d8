package runner

import (
	"context"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/usage"
)

// incarnation is one process of a member: a child of this process, or of an agent.
type incarnation interface {
	// Done is closed when the process has ended, and Err then says how.
	Done() <-chan struct{}
	Err() error
	Signal(os.Signal) error
	// Kill keeps what the process has used, and waits for its end.
	Kill()
}

// localChild is measured by the coordinator's own monitor.
type localChild struct {
	*process.Child
	monitor *usage.Monitor
}

func (l localChild) Kill() {
	l.monitor.Retire(l.PID())
	l.Child.Kill()
}

// member is one place in a role. It outlives the processes that fill it.
type member struct {
	topology *topology
	// start brings up a process on the data, addresses and credentials of the one before.
	start func(context.Context) (incarnation, error)

	mu sync.Mutex
	// current is nil while the member is not meant to be running.
	current incarnation
}

func (m *member) running() incarnation {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.current
}

func (m *member) swap(next incarnation) (before incarnation) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, m.current = m.current, next
	return before
}

// Kill ends the member's process, if it has one, and leaves the cell valid.
func (m *member) Kill() {
	if life := m.swap(nil); life != nil {
		life.Kill()
	}
}

// Restart kills the member's process, if it has one, and returns when the next is ready.
func (m *member) Restart(ctx context.Context) error {
	m.Kill()
	life, err := m.start(ctx)
	if err != nil {
		return err
	}
	m.swap(life)
	go func() {
		if <-life.Done(); m.running() == life {
			m.topology.lost(life.Err())
		}
	}()
	return nil
}

// Freeze stops the member's process until Thaw.
func (m *member) Freeze() error { return m.signal(syscall.SIGSTOP) }

// Thaw lets a frozen process go on.
func (m *member) Thaw() error { return m.signal(syscall.SIGCONT) }

func (m *member) signal(signal os.Signal) error {
	life := m.running()
	if life == nil {
		return fmt.Errorf("the member has been killed: %w", os.ErrProcessDone)
	}
	return life.Signal(signal)
}
