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
