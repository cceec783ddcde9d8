// Package promtext reads the Prometheus metrics of etcd, fakeapi and kube-scheduler, none of which writes timestamps.
package promtext

import (
	"iter"
	"strconv"
	"strings"
)

// Samples yields each series, with its labels as written, and its value. It skips what is no sample.
func Samples(text string) iter.Seq2[string, float64] {
	return func(yield func(string, float64) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			// A label's value may hold spaces.
			space := strings.LastIndexByte(line, ' ')
			if space < 0 || line[0] == '#' {
				continue
			}
			if value, err := strconv.ParseFloat(line[space+1:], 64); err == nil && !yield(line[:space], value) {
				return
			}
		}
	}
}
