package process

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestCloseLeavesNothing(t *testing.T) {
	group := newGroup(t)
	if info, err := os.Stat(group.Dir()); err != nil || info.Mode().Perm() != 0o700 {
		t.Fatalf("the folder is not private: %v, %v", info, err)
	}
	frozen, _ := start(t, group, echo, "")
	if err := frozen.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}

	if err := group.Close(); err != nil {
		t.Fatal(err)
	}
	if frozen.identity.running() || group.janitor.identity.running() || exists(group.Dir()) {
		t.Errorf("left behind: child %t, janitor %t, folder %t", frozen.identity.running(), group.janitor.identity.running(), exists(group.Dir()))
	}
	if _, _, err := echo.Start(t.Context(), group, ""); !errors.Is(err, errClosed) {
		t.Errorf("starting in a closed group: %v", err)
	}
}

func TestNothingOutlivesAKilledParent(t *testing.T) {
	for name, kill := range map[string]func(pid int, f family) error{
		"alone":                  func(pid int, _ family) error { return syscall.Kill(pid, syscall.SIGKILL) },
		"with its process group": func(pid int, _ family) error { return syscall.Kill(-pid, syscall.SIGKILL) },
		"after SIGTERM to the janitor": func(pid int, f family) error {
			return errors.Join(syscall.Kill(f.Janitor.PID, syscall.SIGTERM), syscall.Kill(pid, syscall.SIGKILL))
		},
	} {
		t.Run(name, func(t *testing.T) {
			child, f := start(t, newGroup(t), parent, parentConfig{})
			if !f.Janitor.running() || !f.Running.running() || !f.Frozen.running() || !exists(f.Dir) {
				t.Fatalf("incomplete before the kill: %+v", f)
			}
			if err := kill(child.PID(), f); err != nil {
				t.Fatal(err)
			}
			awaitGone(t, f)
		})
	}
}

func awaitGone(t *testing.T, f family) {
	t.Helper()
	eventually(t, "the children have ended", func() bool { return !f.Running.running() && !f.Frozen.running() })
	eventually(t, "the folder is removed", func() bool { return !exists(f.Dir) })
	eventually(t, "the janitor has ended", func() bool { return !f.Janitor.running() })
}

// The parent stays alive here, so no parent-death signal does the janitor's work.
func TestJanitorKillsFrozenChildrenButNotAReusedPID(t *testing.T) {
	group := newGroup(t)
	frozen, _ := start(t, group, echo, "")
	bystander, _ := start(t, newGroup(t), echo, "")
	formerOwner := identity{PID: bystander.PID(), Born: "1"}
	if err := errors.Join(frozen.Signal(syscall.SIGSTOP), group.tellJanitor(notice{Process: formerOwner})); err != nil {
		t.Fatal(err)
	}

	group.janitor.stdin.(io.Closer).Close()
	<-group.janitor.Done()
	if frozen.identity.running() || exists(group.Dir()) {
		t.Errorf("left behind: child %t, folder %t", frozen.identity.running(), exists(group.Dir()))
	}
	_ = bystander.Signal(syscall.SIGTERM)
	<-bystander.Done()
	if !strings.Contains(bystander.Err().Error(), "exit status 0") {
		t.Errorf("the bystander was hit: %v", bystander.Err())
	}
}

func TestNoChildStartsWithoutAJanitor(t *testing.T) {
	group := newGroup(t)
	group.janitor.Kill()
	if _, _, err := echo.Start(t.Context(), group, ""); err == nil || !strings.Contains(err.Error(), "janitor is gone") {
		t.Errorf("got %v", err)
	}
	if err := group.Close(); err != nil || exists(group.Dir()) {
		t.Errorf("Close returned %v; folder left: %t", err, exists(group.Dir()))
	}
}

func TestNewGroupNamesAMissingTempDir(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	t.Setenv("TMPDIR", missing)
	if _, err := NewGroup(); err == nil || !strings.Contains(err.Error(), missing) {
		t.Errorf("got %v", err)
	}
}
