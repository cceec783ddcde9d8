package machine

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// limitCores rounds a fractional quota up. GOMAXPROCS would not do: it is
// never under two by default, and the environment can set it to anything.
func (k kernelFiles) limitCores(cores int) int {
	for _, dir := range k.cgroupDirs("cpu") {
		limit := k.read(dir + "/cpu.max")
		if limit == "" {
			limit = k.read(dir+"/cpu.cfs_quota_us") + " " + k.read(dir+"/cpu.cfs_period_us")
		}
		// No limit reads "max" or -1.
		var quota, period int
		if _, err := fmt.Sscan(limit, &quota, &period); err == nil && quota > 0 && period > 0 {
			cores = min(cores, (quota+period-1)/period)
		}
	}
	return cores
}

func (k kernelFiles) limitMemory(bytes uint64) uint64 {
	for _, dir := range k.cgroupDirs("memory") {
		for _, file := range []string{"/memory.max", "/memory.limit_in_bytes"} {
			if limit, err := strconv.ParseUint(k.read(dir+file), 10, 64); err == nil {
				bytes = min(bytes, limit)
			}
		}
	}
	return bytes
}

// cgroupDirs returns the folders whose limits bind this process: those of its
// cgroup and of every visible ancestor, in either version of the interface.
func (k kernelFiles) cgroupDirs(controller string) []string {
	var dirs []string
	for _, m := range k.mounts() {
		var own string
		switch {
		case m.filesystem == "cgroup2":
			own = k.ownCgroup("")
		case m.filesystem == "cgroup" && slices.Contains(m.options, controller):
			own = k.ownCgroup(controller)
		default:
			continue
		}
		if below, visible := relativeTo(m.root, own); visible {
			for ; below != "/"; below = path.Dir(below) {
				dirs = append(dirs, path.Join(m.point, below))
			}
			dirs = append(dirs, m.point)
		}
	}
	return dirs
}

// ownCgroup reads lines of "id:controllers:path". That of version 2 names no controller.
func (k kernelFiles) ownCgroup(controller string) string {
	for line := range strings.Lines(k.read("/proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) == 3 && slices.Contains(strings.Split(fields[1], ","), controller) {
			return fields[2]
		}
	}
	return ""
}
