package realstack

import (
	"io"
	"os/exec"
	"sync"
	"testing"
	"time"
)

// peer is a running Kubernetes binary.
type peer struct {
	cmd   *exec.Cmd
	ended chan struct{}

	mu   sync.Mutex
	tail []byte
}

func launch(tb testing.TB, log io.Writer, binary string, args ...string) *peer {
	p := &peer{cmd: exec.Command(binary, args...), ended: make(chan struct{})}
	if p.cmd.Stderr = p; log != nil {
		p.cmd.Stderr = io.MultiWriter(p, log)
	}
	dieWithParent(p.cmd)
	must(tb, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait()
		close(p.ended)
	}()
	tb.Cleanup(func() { p.finish(tb) })
	return p
}

func (p *peer) finish(tb testing.TB) {
	if p.stop(); tb.Failed() && p.tail != nil {
		tb.Logf("the log of %s ends:\n%s", p.cmd.Path, p.tail)
	}
	p.tail = nil
}

func (p *peer) Write(text []byte) (int, error) {
	const kept = 2000
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tail = append(p.tail, text...)
	p.tail = p.tail[max(0, len(p.tail)-kept):]
	return len(text), nil
}

func (p *peer) stop() {
	_ = p.cmd.Process.Kill()
	<-p.ended
}

func (p *peer) await(tb testing.TB, ready func() bool) {
	tb.Helper()
	for deadline := time.After(3 * time.Minute); !ready(); {
		select {
		case <-time.After(100 * time.Millisecond):
		case <-p.ended:
			tb.Fatalf("%s ended before it was ready", p.cmd.Path)
		case <-deadline:
			tb.Fatalf("%s did not become ready", p.cmd.Path)
		}
	}
}
