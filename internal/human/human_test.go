package human

import (
	"testing"

	"github.com/podstorm/podstorm/internal/result"
)

func TestWording(t *testing.T) {
	for _, test := range [][2]string{
		{Count(999), "999"},
		{Count(1234567), "1,234,567"},
		{Count(-123456), "-123,456"},
		{Exact(0.1 + 0.2), "0.3"},
		{Exact(2500.5), "2,500.5"},
		{Figure(0), "0"},
		{Figure(0.01234), "0.0123"},
		{Figure(9.996), "10.0"},
		{Figure(99.96), "100"},
		{Figure(12345.6), "12,346"},
		{Latency(0.85), "850 µs"},
		{Latency(0.9999), "1.00 ms"},
		{Latency(999.7), "1.00 s"},
		{Latency(61500), "61.5 s"},
		{Latency(result.Never), "never"},
		{ExactLatency(1500), "1.5 s"},
		{Span("1.00 ms", "2.00 ms"), "1.00–2.00 ms"},
		{Span("900 ms", "2.00 s"), "900 ms–2.00 s"},
		{Span("2.00 s", "never"), "2.00 s–never"},
		{Bytes(3 << 29), "1.50 GiB"},
		{Share(0.9999), "99.9%"},
		{Share(0.29), "29%"},
		{Percentage(0), "default"},
		{Plural(1, "pod"), "1 pod"},
		{Clean(" größe\r\n\x1b[1m\u009b\u202e\xff"), "größe �[1m���"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}
