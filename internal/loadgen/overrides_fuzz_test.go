package loadgen

import (
	"math/big"
	"strings"
	"testing"
)

// FuzzWholeNumbers holds that a flag's number is the decimal one written, and never the rest of a thousand, as in 5,000.
func FuzzWholeNumbers(f *testing.F) {
	for _, seed := range []string{"5000", "000", "050%", "-1", "0x10", "1e3", "99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := parsePercentage(text)
		if err != nil {
			return
		}
		digits := strings.TrimSuffix(text, "%")
		if want, decimal := new(big.Int).SetString(digits, 10); !decimal || want.Cmp(big.NewInt(int64(n))) != 0 || digits[0] == '0' && digits != "0" {
			t.Errorf("got %d", n)
		}
	})
}
