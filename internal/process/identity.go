package process

import "os"

// identity names a process for good. A pid alone does not: orphans are reaped
// by init, and their pids reused, without the janitor being told.
type identity struct {
	PID int
	// Born is the start time in the system's own units, or empty if the process had ended already.
	Born string
}

func identify(pid int) identity { return identity{PID: pid, Born: startTime(pid)} }

func (id identity) running() bool { return id.Born != "" && startTime(id.PID) == id.Born }

// kill leaves alone any other process that has the pid by now.
func (id identity) kill() {
	// On Linux the handle is a pidfd, so taking it before the check leaves no race.
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return
	}
	defer func() { _ = handle.Release() }()
	if id.running() {
		_ = handle.Kill()
	}
}
