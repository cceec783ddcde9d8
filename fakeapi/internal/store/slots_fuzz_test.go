package store

import "testing"

// FuzzSlots holds that a set is stored with just the numbers added, and that any bytes decode without a crash.
func FuzzSlots(f *testing.F) {
	f.Add([]byte{0, 1, 5, 3, 4, 255, 128})
	f.Fuzz(func(t *testing.T, numbers []byte) {
		_, _ = decodeSlots(numbers)
		var set slotSet
		var added [257]bool
		for _, n := range numbers {
			set.add(uint64(n))
			added[n] = true
		}
		read, err := decodeSlots(set.encode())
		for n, want := range added {
			if err != nil || read.has(uint64(n)) != want {
				t.Fatalf("%d is wrong in %v, %v", n, read, err)
			}
		}
	})
}
