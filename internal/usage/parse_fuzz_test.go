package usage

import (
	"fmt"
	"testing"
	"time"
)

// FuzzSystemTimes holds that any text is safe to read, and that times come back as ps and the kernel print them.
func FuzzSystemTimes(f *testing.F) {
	f.Add("1:2:x", uint32(366_150), uint32(7))
	f.Fuzz(func(t *testing.T, text string, busy, idle uint32) {
		_, _ = parseCPUTime(text)
		parseMachineTime(text)
		const tick = 10 * time.Millisecond
		want := time.Duration(busy) * tick
		for _, printed := range []string{
			fmt.Sprintf("%d:%02d.%02d", busy/6000, busy/100%60, busy%100),
			fmt.Sprintf("%d:%02d:%02d.%02d", busy/360_000, busy/6000%60, busy/100%60, busy%100),
		} {
			if got, err := parseCPUTime(printed); err != nil || got != want {
				t.Errorf("%s reads as %v, %v", printed, got, err)
			}
		}
		stat := fmt.Sprintf("cpu  %d 0 %d %d 0 0 0 0 0 0\n%s", busy/2, busy-busy/2, idle, text)
		if got := parseMachineTime(stat); got != (machineTime{want, want + time.Duration(idle)*tick}) {
			t.Errorf("%q reads as %+v", stat, got)
		}
	})
}
