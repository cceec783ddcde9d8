package profile

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachBadThresholdIsPlaced(t *testing.T) {
	text := with("thresholds:\n  - p99 < 50ms where nodes=10,20\n  - p99<50\n  - conflict=0")
	before, _, _ := strings.Cut(text, "p99<50")
	line := strings.Count(before, "\n") + 1
	_, err := loadText(text, Overrides{})
	problems := strings.Split(fmt.Sprint(err), "\n")
	for i, want := range []string{"lacks a unit", `did you mean "conflicts"`} {
		place := fmt.Sprintf("p.yaml:%d:5: thresholds[%d]:", line+i, i+1)
		if len(problems) != 2 || !strings.HasPrefix(problems[i], place) || !strings.Contains(problems[i], want) {
			t.Errorf("got %v, want %s %s", err, place, want)
		}
	}
}
