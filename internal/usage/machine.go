package usage

import (
	"fmt"
	"os"
	"time"
)

// machineTime is CPU time summed over all cores. Busy includes what a hypervisor took.
type machineTime struct{ busy, total time.Duration }

func readMachineTime() machineTime {
	text, _ := os.ReadFile("/proc/stat") // Without it, the time is unknown.
	return parseMachineTime(string(text))
}

func parseMachineTime(stat string) machineTime {
	const tick = 10 * time.Millisecond
	var user, nice, system, idle, iowait, irq, softirq, steal time.Duration
	if _, err := fmt.Sscanf(stat, "cpu %d %d %d %d %d %d %d %d", &user, &nice, &system, &idle, &iowait, &irq, &softirq, &steal); err != nil {
		return machineTime{}
	}
	busy := user + nice + system + irq + softirq + steal
	return machineTime{busy * tick, (busy + idle + iowait) * tick}
}

func (t machineTime) since(start machineTime) machineTime {
	return machineTime{t.busy - start.busy, t.total - start.total}
}

// shareBeside is zero for a span too short to tell from whole ticks.
func (t machineTime) shareBeside(ours time.Duration) float64 {
	if t.total < time.Second/2 {
		return 0
	}
	return max(0, float64(t.busy-ours)/float64(t.total))
}
