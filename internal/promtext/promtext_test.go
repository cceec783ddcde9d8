package promtext

import (
	"maps"
	"testing"
)

func TestOnlySamplesAreRead(t *testing.T) {
	const text = "# HELP up to 7\n\nup 1\nbroken x\nalone\n" + `refused{cause="no room"} 1e+06`
	want := map[string]float64{"up": 1, `refused{cause="no room"}`: 1e6}
	if got := maps.Collect(Samples(text)); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
