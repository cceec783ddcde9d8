package trace

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/podstorm/podstorm/internal/tracefile"
)

const mostNodes, podsPerNode = 100_000, 110

// shape is all that the nodes of a pool have in common.
type shape struct {
	offers      amounts
	model, zone string
}

type pool struct {
	shape
	nodes int
}

// readNodes makes a pool of each shape, the largest pool first.
func readNodes(ctx context.Context, s *sheet) (pools []pool, err error) {
	for _, f := range []*field{cpu, memory} {
		if !s.has(f) {
			s.refuseHeader("no column is known to be the nodes' "+f.name, f)
		}
	}
	index := map[shape]int{}
	for nodes := 1; s.Next() && ctx.Err() == nil; nodes++ {
		s.refuseTotals()
		node := s.node()
		if _, known := index[node]; !known {
			index[node], pools = len(pools), append(pools, pool{shape: node})
		}
		pools[index[node]].nodes++
		switch {
		case nodes > mostNodes:
			s.Refuse(-1, "a cluster has at most %d nodes: cut the file here", mostNodes)
		case len(pools) > mostGroups:
			s.Refuse(-1, "the nodes have more than %d different shapes: round their sizes", mostGroups)
		}
	}
	if len(pools) == 0 {
		s.Refuse(-1, "there is no row under the header: add one for each node")
	}
	slices.SortStableFunc(pools, func(a, b pool) int { return b.nodes - a.nodes })
	return pools, cmp.Or(context.Cause(ctx), s.Err())
}

func (s *sheet) node() shape {
	offers, _ := s.amounts()
	for i, f := range amountFields {
		switch at := s.columns[f].index; {
		case (f == cpu || f == memory) && offers[i] == 0:
			s.Refuse(at, "the node has no %s: give the amount, or remove the row", f.name)
		case f == gpu && offers[i]%1000 != 0:
			s.Refuse(at, "%.40q is a fraction: a node has whole GPUs", s.Text(at))
		}
	}
	return shape{offers, s.labelValue(model, s.Text(s.columns[model].index)), s.labelValue(zone, s.Text(s.columns[zone].index))}
}

func fitsAny(pools []pool, requests amounts, models []string) bool {
	return slices.ContainsFunc(pools, func(p pool) bool {
		for i, amount := range requests {
			if amount > p.offers[i] {
				return false
			}
		}
		return len(models) == 0 || slices.Contains(models, p.model)
	})
}

// demand follows what the pods hold in each slice of a trace's time. Counting a pod
// for every slice that it touches overstates the peak a little, and needs no list of those that run.
type demand struct {
	slice time.Duration
	// changes has what is added at the start of each slice: the amounts, and then the number of pods.
	changes [4096][len(amounts{}) + 1]float64
}

func newDemand(span time.Duration) *demand {
	d := &demand{}
	d.slice = span/time.Duration(len(d.changes)) + 1
	return d
}

func (d *demand) add(at, lifetime time.Duration, requests amounts) {
	change := func(slice time.Duration, sign float64) {
		for i, amount := range requests {
			d.changes[slice][i] += sign * float64(amount)
		}
		d.changes[slice][len(requests)] += sign
	}
	change(at/d.slice, 1)
	all := time.Duration(len(d.changes))
	// Each division may round off most of a slice.
	if after := at/d.slice + min(lifetime/d.slice, all) + 2; lifetime != tracefile.ForEver && after < all {
		change(after, -1)
	}
}

// poolFor invents a cluster that the peak fills at most by half, of nodes twice the size of the largest requests.
func (d *demand) poolFor(largest amounts) pool {
	const fewestNodes = 3
	least, step := amounts{4000, 32 << 30}, amounts{1000, 1 << 30, 1 << 30, 1000}
	p, needed := pool{}, 0.0
	for i, amount := range largest {
		p.offers[i] = max(least[i], (2*amount+step[i]-1)/step[i]*step[i])
	}
	var held [len(amounts{}) + 1]float64
	for s := range d.changes {
		for i, offer := range append(p.offers[:], podsPerNode) {
			if held[i] += d.changes[s][i]; offer > 0 {
				needed = max(needed, 2*held[i]/float64(offer))
			}
		}
	}
	p.nodes = int(min(max(math.Ceil(needed), fewestNodes), mostNodes))
	return p
}
