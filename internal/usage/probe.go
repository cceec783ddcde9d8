package usage

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// probe reads a process's figures. Memory fails for one that has ended, reaped or not.
type probe struct {
	measure string
	cpu     func(pid int) (time.Duration, error)
	memory  func(pid int) (bytes uint64, err error)
	machine func() machineTime
	// coreWait is nil, or gives zero, where the system does not tell.
	coreWait func(pid int) time.Duration
}

var (
	// PSS splits shared pages among their users. The roles share one binary,
	// which a sum of RSS counts once for each.
	pssProbe = probe{measure: "pss", cpu: readCPUClock, memory: procMemory("smaps_rollup", "Pss:"), machine: readMachineTime, coreWait: readCoreWait}
	rssProbe = probe{measure: "rss", cpu: readCPUClock, memory: procMemory("status", "VmRSS:"), machine: readMachineTime, coreWait: readCoreWait}
)

func systemProbe() probe {
	if runtime.GOOS != "linux" {
		return psProbe
	}
	// Sandboxes such as gVisor lack smaps_rollup.
	if _, err := pssProbe.memory(os.Getpid()); err != nil {
		return rssProbe
	}
	return pssProbe
}

// readCPUClock has nanoseconds where /proc/PID/stat has ticks of 10 ms.
func readCPUClock(pid int) (time.Duration, error) {
	// Linux derives the clock's id from the pid: see MAKE_PROCESS_CPUCLOCK.
	const schedulerTime = 2
	var used unix.Timespec
	if err := unix.ClockGettime(^int32(pid)<<3|schedulerTime, &used); err != nil {
		return 0, fmt.Errorf("CPU clock of process %d: %w", pid, err)
	}
	return time.Duration(used.Nano()), nil
}

// readCoreWait sums the time that a process's threads were ready to run and had no core.
func readCoreWait(pid int) (total time.Duration) {
	dir := fmt.Sprintf("/proc/%d/task/", pid)
	threads, _ := os.ReadDir(dir) // What cannot be read adds nothing.
	for _, thread := range threads {
		var ran, waited time.Duration
		text, _ := os.ReadFile(dir + thread.Name() + "/schedstat")
		_, _ = fmt.Sscan(string(text), &ran, &waited)
		total += waited
	}
	return total
}

func procMemory(file, label string) func(pid int) (uint64, error) {
	return func(pid int) (uint64, error) {
		path := fmt.Sprintf("/proc/%d/%s", pid, file)
		text, err := os.ReadFile(path)
		if err != nil {
			return 0, err
		}
		_, rest, _ := strings.Cut(string(text), "\n"+label)
		var kibibytes uint64
		if _, err := fmt.Sscanf(rest, "%d kB", &kibibytes); err != nil {
			return 0, fmt.Errorf("%s has no %q", path, label)
		}
		return kibibytes << 10, nil
	}
}
