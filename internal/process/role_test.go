package process

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestConfigAndReadyMayExceedAPipe(t *testing.T) {
	text := strings.Repeat("long ", 100_000)
	child, ready := start(t, newGroup(t), echo, text)
	if ready != text {
		t.Errorf("got %d bytes back, sent %d", len(ready), len(text))
	}
	if child.Name() != "echo" || child.Err() != nil {
		t.Errorf("a running child is named %q and has error %v", child.Name(), child.Err())
	}
	if pgid, _ := syscall.Getpgid(child.PID()); pgid != child.PID() {
		t.Errorf("child %d is in process group %d, where Ctrl-C would reach it", child.PID(), pgid)
	}
}

func TestStartExplainsAnEarlyDeath(t *testing.T) {
	group := newGroup(t)
	unknown := Role[int, nothing]{Name: "unknown"}
	for _, c := range []struct {
		role Role[int, nothing]
		want []string
	}{
		{failing, []string{"failing ended: exit status 1", "log line 9999", "the disk is full"}},
		{panicking, []string{"exit status 2", "panic: an invariant broke"}},
		{unknown, []string{`no role "unknown"`}},
	} {
		_, _, err := c.role.Start(t.Context(), group, 10_000)
		if err == nil {
			t.Fatalf("%s started", c.role.Name)
		}
		for _, want := range c.want {
			if !strings.Contains(err.Error(), want) {
				t.Errorf("error lacks %q: %v", want, err)
			}
		}
		if lines := strings.Count(err.Error(), "\n"); lines > tailLines+2 {
			t.Errorf("the error of %s quotes %d lines", c.role.Name, lines)
		}
	}
}

func TestStartKillsAChildThatIsNotReadyInTime(t *testing.T) {
	group := newGroup(t)
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if _, _, err := silent.Start(ctx, group, nothing{}); !errors.Is(err, context.DeadlineExceeded) {
		t.Fatalf("got %v, want the deadline", err)
	}
	eventually(t, "the group is empty", func() bool {
		group.mu.Lock()
		defer group.mu.Unlock()
		return len(group.children) == 0
	})
}

func TestAReadyChildOutlivesTheContextOfStart(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	child, _, err := echo.Start(ctx, newGroup(t), "")
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	select {
	case <-child.Done():
		t.Fatal(child.Err())
	case <-time.After(100 * time.Millisecond):
	}
}

func TestErrSaysHowAChildEnded(t *testing.T) {
	group := newGroup(t)
	for want, end := range map[string]func(*Child){
		"echo ended: signal: killed": (*Child).Kill,
		"echo ended: exit status 0":  func(c *Child) { _ = c.Signal(syscall.SIGTERM) },
		"echo ended: exit status 1":  func(c *Child) { c.stdin.(io.Closer).Close() },
	} {
		child, _ := start(t, group, echo, "")
		end(child)
		<-child.Done()
		if got := child.Err().Error(); got != want+"\n    chatter on stdout" {
			t.Errorf("got %q, want %q and the log", got, want)
		}
		if err := child.Signal(syscall.SIGTERM); !errors.Is(err, os.ErrProcessDone) {
			t.Errorf("signalling an ended child: %v", err)
		}
	}
}

func TestLogTailJoinsPiecesAndCutsLongLines(t *testing.T) {
	var tail logTail
	for _, piece := range []string{"fir", "st\n", strings.Repeat("x", 3*tailLineBytes), "x\nlast"} {
		_, _ = tail.Write([]byte(piece))
	}
	want := "\n    first\n    " + strings.Repeat("x", tailLineBytes) + "\n    last"
	if got := tail.quote(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
