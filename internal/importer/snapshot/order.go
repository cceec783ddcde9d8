package snapshot

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// interleave returns n indexes of weights, such that every prefix has each about in proportion.
// The phase of an index, from 0 to 1, is how far into its first interval it comes.
func interleave(weights []int, n int, phase func(index int) float64) []int {
	type turn struct {
		index int
		at    float64
	}
	var turns []turn
	total := sum(weights)
	for i, weight := range weights {
		for j := 0; j*total < n*weight; j++ {
			turns = append(turns, turn{i, (float64(j) + phase(i)) / float64(weight)})
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return cmp.Compare(a.at, b.at) })
	indexes := make([]int, n)
	for i := range indexes {
		indexes[i] = turns[i].index
	}
	return indexes
}

// golden is a sequence from 0 to 1 that starts in the middle, and of which every prefix is evenly spread.
func golden(i int) float64 { return math.Mod(0.5+float64(i)*math.Phi, 1) }

// scatter reorders sorted items, such that every prefix starts in their middle and spans them evenly.
func scatter[T any](sorted []T) []T {
	turns := make([]int, len(sorted))
	for i := range turns {
		turns[i] = i
	}
	slices.SortFunc(turns, func(a, b int) int { return cmp.Compare(golden(a), golden(b)) })
	scattered := make([]T, len(sorted))
	for rank, turn := range turns {
		scattered[turn] = sorted[rank]
	}
	return scattered
}

// groupBy keeps the order of the items, and has the groups in that of their first.
func groupBy[T any](items []T, identity func(T) string) (groups [][]T) {
	numbers := map[string]int{}
	for _, item := range items {
		id := identity(item)
		n, known := numbers[id]
		if !known {
			n, groups = len(groups), append(groups, nil)
			numbers[id] = n
		}
		groups[n] = append(groups[n], item)
	}
	return groups
}

func sum(numbers []int) (total int) {
	for _, n := range numbers {
		total += n
	}
	return total
}

var notInName = regexp.MustCompile(`[^a-z0-9]+`)

// namer hands out names for pools or templates. It holds the last number that each name has had added.
type namer map[string]int

func (n namer) next(wish, fallback string) string {
	const room = 42 // of 50, leaving some for a number
	stem := strings.Trim(notInName.ReplaceAllString(strings.ToLower(wish), "-"), "-")
	stem = cmp.Or(strings.TrimRight(stem[:min(len(stem), room)], "-"), fallback)
	name := stem
	for n[name] > 0 {
		n[stem]++
		name = stem + "-" + strconv.Itoa(n[stem])
	}
	n[name] = 1
	return name
}
