package usage

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// psProbe serves macOS, which shows other processes' figures only to C code and to ps.
var psProbe = probe{
	measure: "rss",
	machine: func() machineTime { return machineTime{} },
	cpu: func(pid int) (time.Duration, error) {
		text, err := askPS(pid, "time")
		if err != nil {
			return 0, err
		}
		return parseCPUTime(text)
	},
	memory: func(pid int) (uint64, error) {
		text, err := askPS(pid, "rss")
		if err != nil {
			return 0, err
		}
		kibibytes, err := strconv.ParseUint(text, 10, 64)
		return kibibytes << 10, err
	},
}

func askPS(pid int, column string) (string, error) {
	cmd := exec.Command("ps", "-o", "state=", "-o", column+"=", "-p", strconv.Itoa(pid))
	cmd.Env = []string{"LC_ALL=C"} // for a decimal point
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("ps of process %d: %w", pid, err)
	}
	fields := strings.Fields(string(output))
	if len(fields) != 2 || strings.HasPrefix(fields[0], "Z") {
		return "", fmt.Errorf("ps shows no running process %d", pid)
	}
	return fields[1], nil
}

// parseCPUTime reads [hours:]minutes:seconds, where the seconds may have a fraction.
func parseCPUTime(text string) (time.Duration, error) {
	var total time.Duration
	for part := range strings.SplitSeq(text, ":") {
		seconds, err := time.ParseDuration(part + "s")
		if err != nil {
			return 0, fmt.Errorf("ps gave %q as a CPU time", text)
		}
		total = total*60 + seconds
	}
	return total, nil
}
