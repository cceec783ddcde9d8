// Package human words figures and names for people, the same way in tables and plots.
package human

import (
	"math"
	"strconv"
	"strings"

	"github.com/podstorm/podstorm/internal/result"
)

// Count groups thousands: 12,500.
func Count[N int | int64](n N) string {
	return Exact(float64(n))
}

// Plural counts a regular noun: 1 pod, 2 pods.
func Plural[N int | int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// Exact writes a round value, such as a tick or a rate, without padding it: 0.25, 2,500.
func Exact(v float64) string {
	const noise = 1e9
	if math.Abs(v) < 1e6 {
		v = math.Round(v*noise) / noise
	}
	return group(strconv.FormatFloat(v, 'f', -1, 64))
}

// Figure keeps three digits of a measurement, or all of its whole part: 0.123, 12.3, 1,234.
func Figure(v float64) string {
	decimals := 0
	for shifted := math.Abs(v); shifted > 0 && shifted < 99.95 && decimals < 6; shifted *= 10 {
		decimals++
	}
	return group(strconv.FormatFloat(v, 'f', decimals, 64))
}

func group(number string) string {
	end := strings.IndexByte(number+".", '.')
	for i := end - 3; i > 0 && number[i-1] != '-'; i -= 3 {
		number = number[:i] + "," + number[i:]
	}
	return number
}

// Latency writes milliseconds in the unit that suits them: 850 µs, 12.3 ms, 1.20 s, never.
func Latency(ms float64) string { return inUnit(ms, Figure) }

// ExactLatency is Latency for round values: 2 ms, 1.5 s.
func ExactLatency(ms float64) string { return inUnit(ms, Exact) }

func inUnit(ms float64, number func(float64) string) string {
	switch {
	case ms == result.Never:
		return "never"
	case ms == 0:
		return "0"
	case ms < 0.9995:
		return number(ms*1000) + " µs"
	case ms < 999.5:
		return number(ms) + " ms"
	}
	return number(ms/1000) + " s"
}

// Span joins the ends of a range, and names a unit that they share once: 4.10–5.20 ms.
func Span(low, high string) string {
	if low == high {
		return low
	}
	if number, unit, ok := strings.Cut(low, " "); ok && strings.HasSuffix(high, " "+unit) {
		low = number
	}
	return low + "–" + high
}

// Bytes writes a size in MiB or GiB.
func Bytes(n uint64) string {
	if n >= 1<<30 {
		return Figure(float64(n)/(1<<30)) + " GiB"
	}
	return Figure(float64(n)/(1<<20)) + " MiB"
}

// Share writes a fraction as a percentage, rounded down so that 100% means all.
func Share(fraction float64) string {
	return Exact(math.Floor(fraction*1000+1e-9)/10) + "%"
}

// Ratio is a percentage that keeps the digits of a small one.
func Ratio(fraction float64) string { return Figure(100*fraction) + "%" }

// Portion writes a share to a tenth of a percent, and keeps 0% for none and 100% for all.
func Portion(fraction float64) string {
	const noise = 1e-12
	switch {
	case fraction > noise && fraction < 0.001:
		return "<0.1%"
	case fraction > 0.999 && fraction < 1-noise:
		return ">99.9%"
	}
	return Exact(math.Round(fraction*1000)/10) + "%"
}

// Seconds writes a moment or a span of a cell to a hundredth.
func Seconds(seconds float64) string { return group(strconv.FormatFloat(seconds, 'f', 2, 64)) + " s" }
