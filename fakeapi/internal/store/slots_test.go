package store

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"
)

// createOnce puts the storm's name under each slot's number, unless the slot is consumed.
func createOnce(slots ...Slot) func(Tx) error {
	return func(tx Tx) error {
		for _, slot := range slots {
			if tx.Consumed(slot) {
				continue
			}
			if _, err := tx.Put(key(int(slot.Number)), &text{content: slot.Storm}, slot); err != nil {
				return err
			}
		}
		return nil
	}
}

func TestASlotIsConsumedForGood(t *testing.T) {
	s := open(t, freshOptions(t))
	slots := []Slot{{"one", 0}, {"one", 0}, {"two", 1}, {"one", 2}}
	check(t, s.Write(t.Context(), createOnce(slots...)))
	check(t, s.Write(t.Context(), remove(key(0))))
	check(t, s.Write(t.Context(), createOnce(slots...)))
	s.Close()
	s = open(t, s.opts)
	check(t, s.Write(t.Context(), createOnce(slots...)))
	wantObject(t, s, key(0), "")

	// Four changes so far, and each storm has numbers of its own.
	check(t, s.Write(t.Context(), createOnce(Slot{"one", 1})))
	wantObject(t, s, key(1), "one@6")
}

func TestASlotThatNoSpanCanHoldIsRefused(t *testing.T) {
	s := open(t, freshOptions(t))
	if err := s.Write(t.Context(), createOnce(Slot{"storm", math.MaxUint64})); !errors.Is(err, errSlotRange) {
		t.Errorf("got %v, want %v", err, errSlotRange)
	}
}

func TestSlotSetAgreesWithAMap(t *testing.T) {
	const limit = 40
	rapid.Check(t, func(t *rapid.T) {
		set, want := &slotSet{}, map[uint64]bool{}
		for _, n := range rapid.SliceOf(rapid.Uint64Range(0, limit-1)).Draw(t, "slots") {
			set.add(n)
			want[n] = true
		}
		decoded, err := decodeSlots(set.encode())
		if err != nil {
			t.Fatal(err)
		}
		runs := 0
		for n := range uint64(limit + 1) {
			if set.has(n) != want[n] || decoded.has(n) != want[n] {
				t.Fatalf("%v, decoded as %v, is wrong about %d", set, decoded, n)
			}
			if want[n] && !want[n+1] {
				runs++
			}
		}
		if len(set.spans) != runs {
			t.Fatalf("%v should be %d spans", set, runs)
		}
	})
}
