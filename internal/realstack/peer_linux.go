package realstack

import (
	"os/exec"
	"syscall"
)

// dieWithParent covers a test that times out, which runs no cleanups.
func dieWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
