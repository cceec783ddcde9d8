package reply

import (
	"strings"
	"testing"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

func TestCapacitySaysWhatTheClusterHeld(t *testing.T) {
	for _, c := range []struct {
		warmup, fullness int
		says             string
	}{{800, 0, "500 nodes with 800 resident pods"}, {10, 80, "80% full"}, {0, 0, "only the pods of load.warmup"}} {
		var out strings.Builder
		err := WriteCapacity(&out, &result.Folder{Run: result.Run{
			Capacity: &result.Capacity{Objective: "p99<1s", WarmupPods: c.warmup, MinRate: 20, MaxRate: 1000},
			Planned:  []sweep.Point{{Scheduler: sweep.KubeScheduler, Nodes: 500, Fullness: c.fullness}},
		}})
		if words := strings.Join(strings.Fields(out.String()), " "); err != nil || !strings.Contains(words, c.says) || c.fullness > 0 && strings.Contains(words, "resident") {
			t.Errorf("want %q: %v: %s", c.says, err, words)
		}
	}
}
