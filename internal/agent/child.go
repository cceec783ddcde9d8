package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"syscall"
)

// Child is a process that an agent runs.
type Child struct {
	agent *Remote
	// number is that of the request that started it, or zero until then.
	number int
	ready  chan json.RawMessage
	alive  context.Context
	end    context.CancelCauseFunc
}

// Start has the agent launch its role, in place of any child that it has, and waits until that is ready.
func Start[Settings, Ready any](ctx context.Context, r *Remote, settings Settings) (*Child, Ready, error) {
	var ready Ready
	text, err := json.Marshal(settings)
	if err != nil {
		return nil, ready, err
	}
	c := &Child{agent: r, ready: make(chan json.RawMessage, 1)}
	c.alive, c.end = context.WithCancelCause(r.held)
	r.mu.Lock()
	r.child = c
	r.mu.Unlock()
	if _, err = r.order(request{Verb: verbStart, Settings: text}); err == nil {
		select {
		case answer := <-c.ready:
			err = json.Unmarshal(answer, &ready)
		case <-c.Done():
			err = c.Err()
		case <-ctx.Done():
			err = fmt.Errorf("wait for %s to be ready: %w", r, context.Cause(ctx))
		}
	}
	if err != nil {
		c.Kill()
		return nil, ready, err
	}
	return c, ready, nil
}

func (c *Child) update(status childStatus, err error) {
	switch {
	case err != nil:
		c.end(err)
	case status.Number != c.number:
	case status.Ended != "":
		c.end(fmt.Errorf("on %s, %s", c.agent, status.Ended))
	case status.Ready != nil && len(c.ready) == 0:
		c.ready <- status.Ready
	}
}

// Done is closed when the child has ended, or its agent is lost.
func (c *Child) Done() <-chan struct{} { return c.alive.Done() }

// Err says which, and is nil before.
func (c *Child) Err() error { return context.Cause(c.alive) }

// Signal takes SIGSTOP and SIGCONT.
func (c *Child) Signal(signal os.Signal) error {
	switch signal {
	case syscall.SIGSTOP:
		return c.agent.do(verbFreeze)
	case syscall.SIGCONT:
		return c.agent.do(verbThaw)
	}
	return fmt.Errorf("%s cannot send the signal %v", c.agent, signal)
}

// Kill waits until the child has ended, or the agent is lost.
func (c *Child) Kill() {
	_ = c.agent.do(verbKill) // An agent that cannot be told ends its child after a lease.
	c.end(fmt.Errorf("the child of %s was killed", c.agent))
}
