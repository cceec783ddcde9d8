package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"sync"
	"syscall"
)

var errClosed = errors.New("the process group is closed")

// Group owns some children and a temporary folder. Both are gone after Close,
// or moments after this process ends in any other way.
type Group struct {
	dir     string
	janitor *Child

	mu       sync.Mutex
	closed   bool
	children map[*Child]struct{}
}

// NewGroup starts a janitor, which makes the folder: that way the folder never
// exists without someone to remove it.
func NewGroup() (*Group, error) {
	if !canServe.Load() {
		return nil, errors.New("cannot start children: the binary does not call process.ServeIfChild")
	}
	// In its own session, the janitor is spared whatever hits our process group or terminal.
	child, err := spawn(janitor{}.name(), &syscall.SysProcAttr{Setsid: true})
	if err != nil {
		return nil, fmt.Errorf("start the janitor: %w", err)
	}
	dir, err := awaitReady[string](context.Background(), child)
	if err != nil {
		return nil, fmt.Errorf("make a temporary folder: %w", err)
	}
	return &Group{dir: dir, janitor: child, children: map[*Child]struct{}{}}, nil
}

// Dir returns the absolute path of a folder that only this user can enter.
func (g *Group) Dir() string { return g.dir }

// Close kills the children, waits for them and removes the folder. It may be called again.
func (g *Group) Close() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil
	}
	g.closed = true

	// All are signalled before any is awaited, so that they die side by side.
	children := slices.Collect(maps.Keys(g.children))
	for _, child := range children {
		_ = child.Signal(os.Kill)
	}
	for _, child := range children {
		<-child.Done()
	}
	defer g.janitor.Kill()
	return os.RemoveAll(g.dir)
}

// Exec starts another program as a child, with its stderr as its log.
func (g *Group) Exec(name string, cmd *exec.Cmd) (*Child, error) {
	return g.add(func() (*Child, error) { return launch(name, cmd, childAttributes()) })
}

// start runs a role. Should we die before the janitor knows of it, the child
// finds its stdin closed and never runs.
func (g *Group) start(name string) (*Child, error) {
	return g.add(func() (*Child, error) { return spawn(name, childAttributes()) })
}

// add returns a child that the janitor knows of.
func (g *Group) add(begin func() (*Child, error)) (*Child, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.closed {
		return nil, errClosed
	}
	child, err := begin()
	if err != nil {
		return nil, err
	}
	if err := g.tellJanitor(notice{Process: child.identity}); err != nil {
		child.Kill()
		child.stdout.Close()
		return nil, fmt.Errorf("the janitor is gone: %w", err)
	}
	g.children[child] = struct{}{}
	go g.forgetWhenDone(child)
	return child, nil
}

func (g *Group) forgetWhenDone(child *Child) {
	<-child.Done()
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.children, child)
	// A janitor that cannot be told has no list left to correct.
	_ = g.tellJanitor(notice{Process: child.identity, Ended: true})
}

func (g *Group) tellJanitor(n notice) error {
	return json.NewEncoder(g.janitor.stdin).Encode(n)
}
