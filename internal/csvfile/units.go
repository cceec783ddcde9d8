package csvfile

import (
	"strings"
	"time"
)

// Units are those of one kind of amount. Each has its size in the smallest.
type Units struct {
	// Names lists the usual ones, for a message.
	Names string
	sizes map[string]int64
}

// The kinds of amount: times in nanoseconds, sizes in bytes, and cores and devices in thousandths.
var (
	Time = newUnits("ns, us, ms, s, min, h or d", map[int64]string{
		1: "ns nanos nanoseconds", 1e3: "us µs μs micros microseconds", 1e6: "ms msec millis milliseconds", 1e9: "s sec secs second seconds",
		int64(time.Minute): "m min mins minute minutes", int64(time.Hour): "h hr hrs hour hours", int64(24 * time.Hour): "d day days",
	})
	Bytes = newUnits("bytes, Ki, Mi, Gi, Ti, kB, MB, GB or TB", map[int64]string{
		1: "b byte bytes", 1 << 10: "ki kib", 1 << 20: "mi mib", 1 << 30: "gi gib", 1 << 40: "ti tib",
		1e3: "k kb", 1e6: "m mb", 1e9: "g gb", 1e12: "t tb",
	})
	Count = newUnits("whole, cores, milli or percent", map[int64]string{
		1000: "whole core cores count", 10: "percent pct %", 1: "m milli millis millicore millicores mcores",
	})
)

func newUnits(usual string, names map[int64]string) *Units {
	u := &Units{Names: usual, sizes: map[string]int64{}}
	for size, spellings := range names {
		for name := range strings.FieldsSeq(spellings) {
			u.sizes[name] = size
		}
	}
	return u
}

// Size is 0 for a name that is no such unit.
func (u *Units) Size(name string) int64 {
	if u == Bytes && name == "m" { // A thousandth to Kubernetes, and a megabyte to Docker.
		return 0
	}
	return u.sizes[strings.ToLower(name)]
}
