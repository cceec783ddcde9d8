package scenario

import (
	"encoding/binary"
	"math/rand/v2"
	"slices"
)

// stream gives each use of randomness its own sequence, so that drawing more
// for one leaves the others alone. Changing a value changes the load of every seed.
type stream byte

const (
	mixStream       stream = 1
	warmupMixStream stream = 2
	arrivalStream   stream = 3
	placementStream stream = 4
	fullnessStream  stream = 5
)

// newRandom uses ChaCha8 because neighbouring keys give unrelated sequences.
func newRandom(seed uint64, repeat int, s stream) *rand.Rand {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(repeat))
	key[16] = byte(s)
	return rand.New(rand.NewChaCha8(key))
}

// deal fills mix from a deck that has weight cards of each workload, and is
// shuffled again when it runs out. Whole decks give the weights exactly, and a
// shorter mix is the start of a longer one.
func deal(mix []uint16, weights []int, random *rand.Rand) {
	var deck []uint16
	for workload, weight := range weights {
		deck = append(deck, slices.Repeat([]uint16{uint16(workload)}, weight)...)
	}
	for slot := range mix {
		top := slot % len(deck)
		drawn := top + random.IntN(len(deck)-top)
		deck[top], deck[drawn] = deck[drawn], deck[top]
		mix[slot] = deck[top]
	}
}
