package generator

import (
	"time"

	"golang.org/x/sys/unix"
)

// On Linux an idle Go program wakes in whole milliseconds, which would add up
// to one to every pod's latency.
const timerSlack = 1500 * time.Microsecond

func sleepExactly(d time.Duration) {
	for rest := unix.NsecToTimespec(int64(d)); unix.Nanosleep(&rest, &rest) == unix.EINTR; {
		continue
	}
}
