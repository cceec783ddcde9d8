package machine

import (
	"golang.org/x/sys/unix"

	"github.com/podstorm/podstorm/internal/result"
)

func describeHardware(m *result.Machine) {
	m.CPU, _ = unix.Sysctl("machdep.cpu.brand_string")
	m.MemoryBytes, _ = unix.SysctlUint64("hw.memsize")
}

func filesystemType(dir string) string {
	var stats unix.Statfs_t
	if unix.Statfs(dir, &stats) != nil {
		return ""
	}
	return unix.ByteSliceToString(stats.Fstypename[:])
}

// WatchThrottling finds nothing: macOS has no CPU quotas.
func WatchThrottling() func() *result.Throttling { return func() *result.Throttling { return nil } }

// Boot is the same for all processes under one running kernel, or empty if unknown.
func Boot() string {
	id, _ := unix.Sysctl("kern.bootsessionuuid")
	return id
}
