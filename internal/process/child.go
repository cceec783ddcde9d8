package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"
)

// logDrainLimit bounds the wait for a dead child's stderr, which a process that it started may hold open.
const logDrainLimit = time.Second

// Child is a running or ended role. Its methods are safe for concurrent use.
type Child struct {
	name     string
	process  *os.Process
	identity identity
	stdin    io.Writer
	stdout   io.ReadCloser
	log      logTail

	done chan struct{}
	// These are set before done is closed.
	err        error
	leftOthers bool
}

// spawn executes this binary again, as the named role.
func spawn(name string, attributes *syscall.SysProcAttr) (*Child, error) {
	binary, err := ownBinary()
	if err != nil {
		return nil, err
	}
	// Unlike Cmd.StdoutPipe, this pipe can still be read after the child has ended.
	stdout, childStdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childStdout.Close()

	child, err := launch(name, &exec.Cmd{Path: binary, Args: []string{os.Args[0], roleCommand, name}, Stdout: childStdout}, attributes)
	if err != nil {
		stdout.Close()
		return nil, err
	}
	child.stdout = stdout
	return child, nil
}

func launch(name string, cmd *exec.Cmd, attributes *syscall.SysProcAttr) (*Child, error) {
	child := &Child{name: name, stdout: io.NopCloser(nil), done: make(chan struct{})}
	cmd.Stderr, cmd.SysProcAttr, cmd.WaitDelay = &child.log, attributes, logDrainLimit
	started := make(chan error)
	go child.run(cmd, started)
	if err := <-started; err != nil {
		return nil, err
	}
	return child, nil
}

func (c *Child) run(cmd *exec.Cmd, started chan<- error) {
	// The parent-death signal follows the thread that forked, not the process,
	// and Go may end any thread that no goroutine holds.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var err error
	if c.stdin, err = cmd.StdinPipe(); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		started <- err
		return
	}
	// Until Wait, the pid cannot belong to anyone else.
	c.process, c.identity = cmd.Process, identify(cmd.Process.Pid)
	started <- nil

	if err := cmd.Wait(); err != nil {
		c.err = fmt.Errorf("%s ended: %w%s", c.name, err, c.log.quote())
	} else {
		c.err = fmt.Errorf("%s ended: %v%s", c.name, cmd.ProcessState, c.log.quote())
	}
	// The id of a group is not given out again while it has a member.
	c.leftOthers = cmd.SysProcAttr.Setpgid && syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) == nil
	close(c.done)
}

// Name returns the name of the child's role.
func (c *Child) Name() string { return c.name }

// PID returns the process id, which another process may take once Done is closed.
func (c *Child) PID() int { return c.process.Pid }

// Done is closed when the child has ended.
func (c *Child) Done() <-chan struct{} { return c.done }

// Err is nil while the child runs. Afterwards it says how the child ended,
// even if with status 0, and quotes the end of its log.
func (c *Child) Err() error {
	select {
	case <-c.done:
		return c.err
	default:
		return nil
	}
}

// LeftOthers says that the child has ended, and processes that it had started were killed after it.
func (c *Child) LeftOthers() bool { return c.Err() != nil && c.leftOthers }

// Signal returns os.ErrProcessDone, and signals nobody, if the child has ended.
func (c *Child) Signal(signal os.Signal) error { return c.process.Signal(signal) }

// Kill sends SIGKILL and waits until the child has ended.
func (c *Child) Kill() {
	_ = c.process.Kill() // fails only if it has ended already
	<-c.done
}

func (c *Child) logOnceKilled() string {
	c.Kill()
	return c.log.quote()
}
