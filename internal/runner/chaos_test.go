package runner

import (
	"flag"
	"fmt"
	"testing"
	"time"
)

var (
	chaosFaults = flag.Int("chaos", 20, "how many kills and freezes the chaos test carries out")
	chaosSeed   = flag.Int("chaos.seed", 1, "the seed of the chaos test")
)

func TestChaosLosesNoPodAndBindsNoneTwice(t *testing.T) {
	const rate, apart, calm = 100, 600 * time.Millisecond, 6 * time.Second
	span := time.Duration(*chaosFaults) * apart
	cell := runFaults(t, fmt.Sprintf(`
seed: %d
load: {duration: %v, generators: 2}
sweep: {rate: %d, workers: 3}
faults: [{kind: chaos, at: 0s, for: %v, count: %d}]
`, *chaosSeed, span+calm, rate, span, *chaosFaults), Options{})
	wantUnharmed(t, cell, int((span+calm)*rate/time.Second))

	counts, happened, relisted := map[string]int{}, 0, 0
	for _, f := range cell.Faults {
		if relisted += f.Relisted; f.Happened {
			counts[f.Kind+" "+f.Role]++
			happened++
		}
	}
	t.Logf("%d faults: %v; %d pods in %.0f s, %d bindings relisted, latency %+v", happened, counts, cell.Pods.Bound, cell.Seconds, relisted, cell.LatencyMs)
	// On a loaded machine slow restarts can push the last faults past the storm's end.
	if happened < *chaosFaults*4/5 || len(counts) != 10 {
		t.Errorf("want about %d faults, with kills and freezes of all five roles", *chaosFaults)
	}
}
