// Package machine describes the host, so that a result says what it was measured on.
package machine

import (
	"path/filepath"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/podstorm/podstorm/internal/result"
)

// Describe returns the host as this process may use it: cores and memory
// respect cgroup limits. The filesystem is that of dataDir, which need not
// exist yet, and is left out if dataDir is empty.
func Describe(dataDir string) result.Machine {
	m := result.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.NumCPU()}
	var system unix.Utsname
	if unix.Uname(&system) == nil {
		m.Kernel = unix.ByteSliceToString(system.Release[:])
	}
	describeHardware(&m)
	if dataDir != "" {
		m.Filesystem = filesystemType(nearestExisting(dataDir))
	}
	return m
}

// nearestExisting returns the real path of dir or, failing that, of the folder it would be made in.
func nearestExisting(dir string) string {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return ""
	}
	for ; dir != "/"; dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return resolved
		}
	}
	return dir
}
