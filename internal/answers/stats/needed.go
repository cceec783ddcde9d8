package stats

import "sort"

// MostNeeded is the largest count that Needed considers.
const MostNeeded = 10000

// Needed is the least count above have for which enough holds, or 0 if not even MostNeeded does.
// Callers work out their interval again with that count in Sample.N.
func Needed(have int, enough func(n int) bool) int {
	n := have + 1 + sort.Search(max(0, MostNeeded-have), func(more int) bool { return enough(have + 1 + more) })
	if n > MostNeeded {
		return 0
	}
	return n
}
