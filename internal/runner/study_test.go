package runner

import (
	"slices"
	"testing"

	"github.com/podstorm/podstorm/internal/sweep"
)

func TestEachRepeatRunsInASeededOrderOfItsOwn(t *testing.T) {
	const settings = 12
	var planned []sweep.Point
	for i := range 2 * settings {
		planned = append(planned, sweep.Point{Nodes: i % settings, Repeat: i / settings})
	}
	order := shuffled(planned, 1)
	if !slices.Equal(order, shuffled(planned, 1)) || slices.Equal(order, shuffled(planned, 2)) {
		t.Error("the seed does not decide the order")
	}
	var sizes [2][]int
	for i, point := range order {
		if point.Repeat != i/settings {
			t.Fatalf("cell %d is of repeat %d", i, point.Repeat)
		}
		sizes[point.Repeat] = append(sizes[point.Repeat], point.Nodes)
	}
	if slices.IsSorted(sizes[0]) || slices.Equal(sizes[0], sizes[1]) {
		t.Errorf("the sizes ran in the orders %v", sizes)
	}
	for _, repeat := range sizes {
		if len(slices.Compact(slices.Sorted(slices.Values(repeat)))) != settings {
			t.Errorf("a repeat ran the sizes %v", repeat)
		}
	}
}
