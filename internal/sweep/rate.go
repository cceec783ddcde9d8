package sweep

import (
	"fmt"
	"strconv"
	"strings"
)

// Rate is an arrival rate in pods a second, or Max.
type Rate float64

// Max offers pods as fast as the scheduler takes them.
const Max Rate = 0

const slowestRate, fastestRate = 0.01, 1_000_000

// ParseRate reads "max" or a number.
func ParseRate(text string) (Rate, error) {
	text = strings.TrimSpace(text)
	if strings.EqualFold(text, "max") {
		return Max, nil
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n >= slowestRate && n <= fastestRate {
		return Rate(n), nil
	}
	return 0, fmt.Errorf("%q is not a rate: give pods a second, from %v to %d, or max", text, slowestRate, fastestRate)
}

func (r Rate) String() string {
	if r == Max {
		return "max"
	}
	return strconv.FormatFloat(float64(r), 'f', -1, 64)
}

// MarshalText makes a rate a string in JSON, so the field has one type whether or not it is "max".
func (r Rate) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (r *Rate) UnmarshalText(text []byte) (err error) {
	*r, err = ParseRate(string(text))
	return err
}
