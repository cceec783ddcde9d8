package apiext_test

import (
	"testing"

	"github.com/podstorm/podstorm/internal/apiext"
)

func TestStampsParseToThemselves(t *testing.T) {
	want := apiext.Stamps{Received: 1_800_000_000_000_000, Queued: 2, CycleStart: 3, CycleEnd: 4, Examined: 5000, Attempts: 6}
	if got := apiext.ParseStamps(want.String()); got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}

func TestWhatCannotBeReadStaysUnknown(t *testing.T) {
	for text, want := range map[string]apiext.Stamps{
		"":                   {},
		"10":                 {Received: 36},
		"1,?,3":              {Received: 1, CycleStart: 3},
		"zzzzzzzzzzzzzzzz,2": {Queued: 2},
	} {
		if got := apiext.ParseStamps(text); got != want {
			t.Errorf("%q: got %#v, want %#v", text, got, want)
		}
	}
}
