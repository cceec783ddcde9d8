package apiext

import (
	"strconv"
	"strings"
)

// StampsAnnotation carries a pod's Stamps. Whoever creates a storm pod sets
// it, and a worker that finds it completes it in the pod's Binding, so stage
// timings need no channel of their own and other pods are left unmarked.
const StampsAnnotation = "podstorm.io/stamps"

// Stamps are the moments of a pod's way, in Unix microseconds; zero is unknown.
type Stamps struct {
	Received   int64 // taken off the bus
	Queued     int64 // first seen by the worker
	CycleStart int64 // of the attempt that placed the pod
	CycleEnd   int64
	Examined   int64 // nodes filtered in that attempt
	Attempts   int64
}

// Base 36 keeps the annotation short: it is stored and sent with every pod.
const stampBase = 36

func (s *Stamps) fields() [6]*int64 {
	return [...]*int64{&s.Received, &s.Queued, &s.CycleStart, &s.CycleEnd, &s.Examined, &s.Attempts}
}

// String returns the annotation's value.
func (s Stamps) String() string {
	text := make([]byte, 0, 64)
	for _, field := range s.fields() {
		text = append(strconv.AppendInt(text, *field, stampBase), ',')
	}
	return string(text[:len(text)-1])
}

// ParseStamps reads the annotation's value. What it cannot read stays unknown.
func ParseStamps(text string) Stamps {
	var s Stamps
	for _, field := range s.fields() {
		var word string
		word, text, _ = strings.Cut(text, ",")
		if n, err := strconv.ParseInt(word, stampBase, 64); err == nil {
			*field = n
		}
	}
	return s
}
