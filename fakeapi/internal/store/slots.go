package store

import (
	"encoding/binary"
	"errors"
	"slices"
	"sort"
)

// Slot is one arrival of a storm. Its zero value is no slot.
type Slot struct {
	Storm  string
	Number uint64
}

// The end of a span is one past its last number, and must not wrap round.
var errSlotRange = errors.New("the slot's number is out of range")

// slotSet is a set of slot numbers. They arrive nearly in order, so it stays a few spans long.
type slotSet struct {
	// spans[i].end < spans[i+1].start
	spans []span
}

// span is the numbers from start up to, and without, end.
type span struct{ start, end uint64 }

func (s *slotSet) has(n uint64) bool {
	if s == nil {
		return false
	}
	i := sort.Search(len(s.spans), func(i int) bool { return s.spans[i].end > n })
	return i < len(s.spans) && s.spans[i].start <= n
}

func (s *slotSet) add(n uint64) {
	i := sort.Search(len(s.spans), func(i int) bool { return s.spans[i].end >= n })
	switch {
	case i == len(s.spans) || s.spans[i].start > n+1:
		s.spans = slices.Insert(s.spans, i, span{n, n + 1})
	case s.spans[i].start == n+1:
		s.spans[i].start = n
	case s.spans[i].end == n:
		s.spans[i].end++
		if i+1 < len(s.spans) && s.spans[i+1].start == n+1 {
			s.spans[i].end = s.spans[i+1].end
			s.spans = slices.Delete(s.spans, i+1, i+2)
		}
	}
}

func (s *slotSet) clone() *slotSet {
	if s == nil {
		return &slotSet{}
	}
	return &slotSet{slices.Clone(s.spans)}
}

func cloneSlots(storms map[string]*slotSet) map[string]*slotSet {
	clones := make(map[string]*slotSet, len(storms))
	for storm, slots := range storms {
		clones[storm] = slots.clone()
	}
	return clones
}

// encode writes the lengths of the gaps and spans in turn.
func (s *slotSet) encode() []byte {
	var data []byte
	var end uint64
	for _, sp := range s.spans {
		data = binary.AppendUvarint(binary.AppendUvarint(data, sp.start-end), sp.end-sp.start)
		end = sp.end
	}
	return data
}

func decodeSlots(data []byte) (*slotSet, error) {
	s := &slotSet{}
	for end := uint64(0); len(data) > 0; {
		gap, n := binary.Uvarint(data)
		length, m := binary.Uvarint(data[max(n, 0):])
		if n <= 0 || m <= 0 {
			return nil, errors.New("the list of slots is cut short")
		}
		s.spans = append(s.spans, span{end + gap, end + gap + length})
		end, data = end+gap+length, data[n+m:]
	}
	return s, nil
}
