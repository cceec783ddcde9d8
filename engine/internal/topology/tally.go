package topology

import "github.com/podstorm/podstorm/engine/cluster"

// domain numbers a topology domain. It is the ValueID of the nodes' label, except where a layout says otherwise.
type domain = cluster.ValueID

const pageSize = 32

// tally is an array of counts by domain. It comes in pages, and keeps none that
// is all zeros, so ten replicas over 5,000 hostnames take little room.
type tally struct {
	pages []*page
	// occupied is the number of positive counts, and levels[n] the number that equal n > 0.
	occupied int
	levels   []int32
	floor    int32 // no positive count is lower
}

type page struct {
	counts [pageSize]int32
	sum    int32
}

func (t *tally) at(d domain) int32 {
	if i := uint(d) / pageSize; i < uint(len(t.pages)) && t.pages[i] != nil {
		return t.pages[i].counts[uint(d)%pageSize]
	}
	return 0
}

func (t *tally) add(d domain, delta int32) {
	i := int(d / pageSize)
	if t.pages = covering(t.pages, i); t.pages[i] == nil {
		t.pages[i] = &page{}
	}
	p := t.pages[i]
	before := p.counts[d%pageSize]
	after := before + delta
	p.counts[d%pageSize] = after
	if p.sum += delta; p.sum == 0 {
		t.pages[i] = nil
	}

	if before > 0 {
		t.occupied--
		t.levels[before]--
	}
	if after > 0 {
		t.occupied++
		t.levels = covering(t.levels, int(after))
		t.levels[after]++
		t.floor = min(t.floor, after)
	}
}

// lowest returns the least count in so many domains, which include all the occupied ones.
func (t *tally) lowest(domains int) int32 {
	if t.occupied < domains || t.occupied == 0 {
		return 0
	}
	for t.levels[t.floor] == 0 {
		t.floor++
	}
	return t.floor
}

// covering pads list with zeros until it has the index i.
func covering[T any](list []T, i int) []T {
	if i < len(list) {
		return list
	}
	return append(list, make([]T, i+1-len(list))...)
}
