package sweep

import (
	"strings"
	"testing"
)

// FuzzRate holds that only the word gives Max, that any other rate is in range, and that a rate reads back exactly.
func FuzzRate(f *testing.F) {
	for _, seed := range []string{" MAX ", "0", "0.01", "1e6", "NaN", "0x1p-2", "1_000", "1,5"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		r, err := ParseRate(text)
		if err != nil {
			return
		}
		if inRange := r >= slowestRate && r <= fastestRate; inRange == strings.EqualFold(strings.TrimSpace(text), "max") {
			t.Errorf("got %v", r)
		}
		if again, err := ParseRate(r.String()); err != nil || again != r {
			t.Errorf("%v reads as %v, %v", r, again, err)
		}
	})
}
