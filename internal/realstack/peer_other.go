//go:build !linux

package realstack

import "os/exec"

func dieWithParent(*exec.Cmd) {}
