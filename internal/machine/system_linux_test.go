package machine

import (
	"testing"
	"testing/fstest"

	"github.com/podstorm/podstorm/internal/result"
)

func kernelWith(files map[string]string) kernelFiles {
	root := fstest.MapFS{
		"proc/cpuinfo": {Data: []byte("processor\t: 0\nmodel\t\t: 85\nmodel name\t: Example CPU @ 2GHz\n")},
		"proc/meminfo": {Data: []byte("MemTotal:       16777216 kB\nMemFree: 1 kB\n")},
	}
	for path, text := range files {
		root[path] = &fstest.MapFile{Data: []byte(text + "\n")}
	}
	return kernelFiles{root}
}

func TestHardwareRespectsCgroupLimits(t *testing.T) {
	const unified = "30 20 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw"
	for name, c := range map[string]struct {
		files  map[string]string
		cores  int
		memory uint64
	}{
		"no cgroups": {nil, 8, 16 << 30},
		"limits above the hardware": {map[string]string{
			"proc/self/mountinfo":      unified,
			"proc/self/cgroup":         "0::/",
			"sys/fs/cgroup/cpu.max":    "6400000 100000",
			"sys/fs/cgroup/memory.max": "68719476736",
		}, 8, 16 << 30},
		"version 2, with the CPU limit on an ancestor": {map[string]string{
			"proc/self/mountinfo":              unified,
			"proc/self/cgroup":                 "0::/pod/app",
			"sys/fs/cgroup/pod/cpu.max":        "250000 100000",
			"sys/fs/cgroup/pod/memory.max":     "max",
			"sys/fs/cgroup/pod/app/cpu.max":    "max 100000",
			"sys/fs/cgroup/pod/app/memory.max": "1073741824",
		}, 3, 1 << 30},
		"version 1, in a container": {map[string]string{
			"proc/self/mountinfo": "31 20 0:27 /docker/c1 /sys/fs/cgroup/cpu ro - cgroup cgroup rw,cpu,cpuacct\n" +
				"32 20 0:28 /docker/c1 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory",
			"proc/self/cgroup":                           "5:cpuset:/\n4:memory:/docker/c1\n3:cpu,cpuacct:/docker/c1",
			"sys/fs/cgroup/cpu/cpu.cfs_quota_us":         "50000",
			"sys/fs/cgroup/cpu/cpu.cfs_period_us":        "100000",
			"sys/fs/cgroup/memory/memory.limit_in_bytes": "2147483648",
		}, 1, 2 << 30},
	} {
		got := result.Machine{Cores: 8}
		kernelWith(c.files).describeHardware(&got)
		if want := (result.Machine{CPU: "Example CPU @ 2GHz", Cores: c.cores, MemoryBytes: c.memory}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestFilesystemIsThatOfTheNearestMount(t *testing.T) {
	kernel := kernelWith(map[string]string{"proc/self/mountinfo": `20 1 0:20 / / rw - overlay overlay rw
21 20 8:1 / /tmp rw - xfs /dev/sda1 rw
22 21 0:22 / /tmp rw shared:1 - tmpfs tmpfs rw
23 20 8:2 /volumes/a /my\040data rw - ext4 /dev/sda2 rw`})
	for dir, want := range map[string]string{"/": "overlay", "/tmp": "tmpfs", "/tmp/a/b": "tmpfs", "/tmp2": "overlay", "/my data/etcd": "ext4"} {
		if got := kernel.filesystemType(dir); got != want {
			t.Errorf("%s is on %q, want %q", dir, got, want)
		}
	}
}
