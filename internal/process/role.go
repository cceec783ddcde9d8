// Package process runs parts of the current binary as child processes that
// cannot outlive it.
//
// Three things end a child when its parent dies: the kernel's parent-death
// signal, on Linux; the closing of its stdin; and the group's janitor, which
// also reaches frozen children where there is no such signal, and removes
// their data.
package process

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// Role is a job that runs in a process of its own. Config and Ready travel as
// JSON over pipes, so they may hold secrets.
type Role[Config, Ready any] struct {
	Name string
	// Run calls ready once it can be used, and returns when ctx ends, as it does on SIGTERM.
	Run func(ctx context.Context, cfg Config, ready func(Ready)) error
}

// Start runs the role in a new child and waits until it is ready. If ctx ends
// first the child is killed; afterwards ctx has no hold on it.
func (r Role[Config, Ready]) Start(ctx context.Context, group *Group, cfg Config) (*Child, Ready, error) {
	var none Ready
	config, err := json.Marshal(cfg)
	if err != nil {
		return nil, none, fmt.Errorf("encode the settings of %s: %w", r.Name, err)
	}
	child, err := group.start(r.Name)
	if err != nil {
		return nil, none, fmt.Errorf("start %s: %w", r.Name, err)
	}
	// A long config fills the pipe until the child reads it. The write fails
	// only if the child has died, which awaitReady reports. Without the newline,
	// a decoder would wait to see whether a bare string or number goes on.
	go func() { _, _ = child.stdin.Write(append(config, '\n')) }()

	ready, err := awaitReady[Ready](ctx, child)
	if err != nil {
		return nil, none, err
	}
	return child, ready, nil
}

// awaitReady reads the child's one line of output. After an error the child is gone.
func awaitReady[Ready any](ctx context.Context, child *Child) (Ready, error) {
	defer child.stdout.Close()
	stopWatching := context.AfterFunc(ctx, child.Kill)

	var ready Ready
	err := json.NewDecoder(child.stdout).Decode(&ready)
	if errors.Is(err, io.EOF) {
		<-child.Done()
	}
	switch {
	case !stopWatching():
		err = fmt.Errorf("wait for %s to be ready: %w%s", child.name, context.Cause(ctx), child.logOnceKilled())
	case errors.Is(err, io.EOF):
		err = fmt.Errorf("before it was ready, %w", child.Err())
	case err != nil:
		err = fmt.Errorf("read the ready line of %s: %w%s", child.name, err, child.logOnceKilled())
	}
	return ready, err
}

func (r Role[Config, Ready]) name() string { return r.Name }

func (r Role[Config, Ready]) serve(lifeline io.Reader, parent io.Writer) error {
	var cfg Config
	if err := json.NewDecoder(lifeline).Decode(&cfg); err != nil {
		return fmt.Errorf("read the settings: %w", err)
	}
	go func() {
		_, _ = io.Copy(io.Discard, lifeline)
		// Nobody is left to shut down gracefully for.
		os.Exit(1)
	}()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var once sync.Once
	return r.Run(ctx, cfg, func(ready Ready) {
		once.Do(func() {
			if err := json.NewEncoder(parent).Encode(ready); err != nil {
				exit(fmt.Errorf("report ready: %w", err))
			}
		})
	})
}
