package process

import (
	"encoding/json"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"
)

const (
	// sweepLimit bounds each of the janitor's waits: a child stuck on a dead disk must not keep it alive.
	sweepLimit = 10 * time.Second
	sweepPoll  = 5 * time.Millisecond
)

// notice tells the janitor that a child has started or ended.
type notice struct {
	Process identity
	Ended   bool
}

// janitor is the role that cleans up after a parent that did not close its Group.
type janitor struct{}

func (janitor) name() string { return "janitor" }

func (janitor) serve(notices io.Reader, parent io.Writer) error {
	// A signal meant for the whole run is the very moment that the janitor is needed.
	signal.Ignore(syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGPIPE)

	temp, err := filepath.Abs(os.TempDir())
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp(temp, "podstorm-")
	if err != nil {
		return err
	}
	// If the parent is dead already, its notices end too.
	_ = json.NewEncoder(parent).Encode(dir)

	killAll(survivors(notices))
	retry(func() bool { return os.RemoveAll(dir) == nil })
	return nil
}

// survivors reads notices to their end, and returns the children still running then.
func survivors(notices io.Reader) map[identity]struct{} {
	running := map[identity]struct{}{}
	for decoder := json.NewDecoder(notices); ; {
		var n notice
		switch err := decoder.Decode(&n); {
		case err != nil:
			return running
		case n.Ended:
			delete(running, n.Process)
		default:
			running[n.Process] = struct{}{}
		}
	}
}

// killAll waits for the deaths, so that nobody writes to the folder while it is removed.
func killAll(children map[identity]struct{}) {
	for child := range children {
		child.kill()
	}
	for child := range children {
		retry(func() bool { return !child.running() })
	}
}

func retry(succeeded func() bool) {
	for deadline := time.Now().Add(sweepLimit); !succeeded() && time.Now().Before(deadline); {
		time.Sleep(sweepPoll)
	}
}
