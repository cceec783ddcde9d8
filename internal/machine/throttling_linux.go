package machine

import (
	"fmt"
	"strings"

	"github.com/podstorm/podstorm/internal/result"
)

// WatchThrottling returns a function that says how CPU quotas have held this process
// back since, by the cgroup that did so most. That is nil if no quota applies.
func WatchThrottling() func() *result.Throttling { return host.watchThrottling() }

// Boot is the same for all processes under one running kernel, or empty if unknown.
func Boot() string { return host.read("/proc/sys/kernel/random/boot_id") }

func (k kernelFiles) watchThrottling() func() *result.Throttling {
	before := map[string]result.Throttling{}
	for _, dir := range k.cgroupDirs("cpu") {
		before[dir] = k.throttling(dir)
	}
	return func() (worst *result.Throttling) {
		for dir, start := range before {
			now := k.throttling(dir)
			since := &result.Throttling{Periods: now.Periods - start.Periods, Throttled: now.Throttled - start.Throttled}
			if since.Periods > 0 && since.Share() >= worst.Share() {
				worst = since
			}
		}
		return worst
	}
}

// throttling reads two counters that both versions of the interface name alike.
func (k kernelFiles) throttling(dir string) (t result.Throttling) {
	for line := range strings.Lines(k.read(dir + "/cpu.stat")) {
		// Other lines match neither.
		_, _ = fmt.Sscanf(line, "nr_periods %d", &t.Periods)
		_, _ = fmt.Sscanf(line, "nr_throttled %d", &t.Throttled)
	}
	return t
}
