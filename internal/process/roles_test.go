package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) {
	ServeIfChild(echo, failing, panicking, silent, parent)
	goleak.VerifyTestMain(m)
}

type nothing struct{}

var echo = Role[string, string]{Name: "echo", Run: func(ctx context.Context, text string, ready func(string)) error {
	fmt.Println("chatter on stdout")
	ready(text)
	<-ctx.Done()
	return nil
}}

var failing = Role[int, nothing]{Name: "failing", Run: func(_ context.Context, lines int, _ func(nothing)) error {
	for i := range lines {
		fmt.Fprintf(os.Stderr, "log line %d\n", i)
	}
	return errors.New("the disk is full")
}}

var panicking = Role[int, nothing]{Name: "panicking", Run: func(_ context.Context, depth int, _ func(nothing)) error {
	panicAt(depth)
	return nil
}}

func panicAt(depth int) {
	if depth == 0 {
		panic("an invariant broke")
	}
	panicAt(depth - 1)
}

var silent = Role[nothing, nothing]{Name: "silent", Run: func(ctx context.Context, _ nothing, _ func(nothing)) error {
	<-ctx.Done()
	return nil
}}

type parentConfig struct {
	// DeleteBinary does so before any child is started.
	DeleteBinary bool
}

type family struct {
	Dir                      string
	Janitor, Running, Frozen identity
}

// parent stands for a coordinator that never gets to close its group.
var parent = Role[parentConfig, family]{Name: "parent", Run: func(ctx context.Context, cfg parentConfig, ready func(family)) error {
	if cfg.DeleteBinary {
		if err := os.Remove(os.Args[0]); err != nil {
			return err
		}
	}
	group, err := NewGroup()
	if err != nil {
		return err
	}
	running, _, runningErr := echo.Start(ctx, group, "")
	frozen, _, frozenErr := echo.Start(ctx, group, "")
	if err := errors.Join(runningErr, frozenErr); err != nil {
		return err
	}
	if err := errors.Join(frozen.Signal(syscall.SIGSTOP), os.WriteFile(filepath.Join(group.Dir(), "data"), nil, 0o600)); err != nil {
		return err
	}
	ready(family{Dir: group.Dir(), Janitor: group.janitor.identity, Running: running.identity, Frozen: frozen.identity})
	<-ctx.Done()
	return nil
}}

func newGroup(t *testing.T) *Group {
	t.Helper()
	group, err := NewGroup()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := group.Close(); err != nil {
			t.Error(err)
		}
	})
	return group
}

func start[Config, Ready any](t *testing.T, group *Group, role Role[Config, Ready], cfg Config) (*Child, Ready) {
	t.Helper()
	child, ready, err := role.Start(t.Context(), group, cfg)
	if err != nil {
		t.Fatal(err)
	}
	return child, ready
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
