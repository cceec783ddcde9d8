package compare

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

// FuzzTolerance holds that only a percentage is read, as a share between 0 and 1 that can be given again.
func FuzzTolerance(f *testing.F) {
	for _, seed := range []string{"10%", " 2.5 % ", "0.1", "NaN%", "100%", "1e-300%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		share, err := ParseTolerance(text)
		if err != nil {
			return
		}
		again, err := ParseTolerance(fmt.Sprintf("%v%%", 100*share))
		if between := share > 0 && share < 1; !between || !strings.Contains(text, "%") || err != nil || math.Abs(again-share) > 1e-12 {
			t.Errorf("got %v, and then %v, %v", share, again, err)
		}
	})
}
