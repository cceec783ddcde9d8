package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/usage"
)

// cell is an agent's part in one cell: a folder, and one child at a time.
type cell struct {
	dir     string
	launch  Launch
	monitor *usage.Monitor
	// cancel ends a start that is under way, and tending lasts as long as the child.
	cancel  context.CancelFunc
	tending sync.WaitGroup

	mu    sync.Mutex
	child *process.Child
	state childStatus
}

func newCell(parent string, launch Launch) (*cell, error) {
	dir, err := os.MkdirTemp(parent, "")
	if err != nil {
		return nil, err
	}
	return &cell{dir: dir, launch: launch, monitor: usage.NewMonitor(), cancel: func() {}}, nil
}

func (c *cell) do(r request, answer *reply) error {
	switch r.Verb {
	case verbStart:
		c.start(r)
	case verbKill:
		c.kill()
	case verbFreeze:
		return c.signal(syscall.SIGSTOP)
	case verbThaw:
		return c.signal(syscall.SIGCONT)
	case verbStartCPU:
		c.monitor.StartCPU()
	case verbStopCPU:
		c.monitor.StopCPU()
	case verbUsage:
		answer.Usage = new(c.monitor.Close())
	default:
		return fmt.Errorf("an agent cannot %q", r.Verb)
	}
	return nil
}

// start does not wait, since a child may take longer than a lease to be ready.
func (c *cell) start(r request) {
	c.kill()
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel = cancel
	c.set(nil, childStatus{Number: r.Number})
	c.tending.Go(func() {
		child, ready, err := c.launch(ctx, c.dir, r.Settings)
		if err == nil {
			c.monitor.Watch(child.Name(), child.PID())
			c.set(child, childStatus{Number: r.Number, Ready: ready})
			select {
			case <-child.Done():
			case <-ctx.Done():
				c.monitor.Retire(child.PID())
				child.Kill()
			}
			err = child.Err()
		}
		c.set(nil, childStatus{Number: r.Number, Ended: err.Error()})
	})
}

func (c *cell) set(child *process.Child, state childStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.child, c.state = child, state
}

func (c *cell) status() childStatus {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state
}

func (c *cell) signal(signal os.Signal) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.child == nil {
		return errors.New("it has no running child")
	}
	return c.child.Signal(signal)
}

func (c *cell) kill() {
	c.cancel()
	c.tending.Wait()
}

func (c *cell) close() error {
	c.kill()
	c.monitor.Close()
	return os.RemoveAll(c.dir)
}
