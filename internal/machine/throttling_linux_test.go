package machine

import (
	"testing"
	"testing/fstest"

	"github.com/podstorm/podstorm/internal/result"
)

func TestThrottlingCountsFromTheStartInBothVersions(t *testing.T) {
	for mount, own := range map[string]string{"cgroup2 cgroup2 rw": "0::/job", "cgroup cgroup rw,cpu,cpuacct": "3:cpu,cpuacct:/job"} {
		stat := &fstest.MapFile{Data: []byte("usage_usec 7\nnr_periods 100\nnr_throttled 10\n")}
		since := kernelFiles{fstest.MapFS{
			"proc/self/mountinfo": {Data: []byte("30 20 0:26 / /cg rw - " + mount)},
			"proc/self/cgroup":    {Data: []byte(own)},
			"cg/job/cpu.stat":     stat,
		}}.watchThrottling()
		if got := since(); got != nil {
			t.Errorf("%s: %+v without a period", mount, got)
		}
		stat.Data = []byte("nr_periods 140\nnr_throttled 20\nthrottled_time 5\n")
		if got := since(); got == nil || *got != (result.Throttling{Periods: 40, Throttled: 10}) {
			t.Errorf("%s: %+v, want 10 of 40", mount, got)
		}
	}
}
