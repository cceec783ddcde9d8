// Package footprint estimates the memory and the room in etcd that a cell needs. Its constants are
// fitted to measured peaks, garbage included; BenchmarkFootprint in internal/bench holds them to those.
package footprint

import (
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/sweep"
)

const (
	kibibyte = 1 << 10
	mebibyte = 1 << 20

	// What the server adds to a pod as it is created and bound, what a kubelet adds, and the size of an event.
	boundBytes, statusBytes, eventBytes = 450, 550, 550
	// cachedBytes is what a full watch cache holds on to beside the present objects.
	cachedBytes = 100 * mebibyte
	// etcd keeps up to two minutes of replaced versions. At rate max, that is so many pods or bytes.
	keptSeconds, fastestRate, mostKeptBytes = 120, 10_000, 2 << 30
)

// Cell is what decides a footprint.
type Cell struct {
	scenario.Census
	point            sweep.Point
	kubelets, events bool
}

// Of describes one of p's cells. A scheduler other than schedworker is taken for kube-scheduler.
func Of(p *profile.Profile, point sweep.Point, census scenario.Census) Cell {
	return Cell{census, point, p.Kubelets != nil, p.Scheduler.Events || point.Scheduler != sweep.Schedworker}
}

// Roles says which processes run on a machine. The coordinator always does.
type Roles struct{ API, Etcd, Scheduler bool }

// stored returns the size of these pods once they are bound.
func (c Cell) stored(pods ...scenario.Amount) (sum scenario.Amount) {
	added := float64(boundBytes)
	if c.kubelets {
		added += statusBytes
	}
	for _, a := range pods {
		sum.Count, sum.Bytes = sum.Count+a.Count, sum.Bytes+a.Bytes+added*a.Count
	}
	return sum
}

// held is every object that exists at the end of the storm. Events never expire.
func (c Cell) held() scenario.Amount {
	held := c.stored(c.Placed, c.Lasting)
	held.Count, held.Bytes = held.Count+c.Nodes.Count+c.Others.Count, held.Bytes+c.Nodes.Bytes+c.Others.Bytes
	if events := c.Lasting.Count + c.Passing.Count; c.events {
		held.Count, held.Bytes = held.Count+events, held.Bytes+events*eventBytes
	}
	return held
}

// replacedBytes is the size of the versions that later ones replace, in the part of the storm that etcd keeps.
func (c Cell) replacedBytes() float64 {
	arriving := c.stored(c.Lasting, c.Passing)
	if arriving.Count == 0 {
		return 0
	}
	versions, rate := arriving.Bytes+c.stored(c.Passing).Bytes, float64(fastestRate)
	if c.kubelets {
		versions += arriving.Bytes / 2
	}
	if c.point.Rate != sweep.Max {
		// Transactions are small, so the journal's copy of each version hardly compresses.
		versions, rate = 2*versions, min(rate, float64(c.point.Rate))
	}
	return min(versions*min(1, rate*keptSeconds/arriving.Count), mostKeptBytes)
}

// Etcd is the size in bytes of an etcd that compacts every minute.
func (c Cell) Etcd() uint64 {
	// Keys, the journal and pages that are not full come on top.
	return uint64(1.15*(c.held().Bytes+c.replacedBytes()) + 400*c.held().Count)
}

// Memory is the peak, in bytes, of the processes that run here. It leaves out what the system can page out for free.
func (c Cell) Memory(here Roles) uint64 {
	arriving, held := c.Lasting.Count+c.Passing.Count, c.held()
	nodes := c.Nodes.Count*2500 + 3*(c.Nodes.Bytes+c.Others.Bytes)
	planned := 30*mebibyte + nodes + c.Placed.Count*2500 + arriving*250
	storm, audit := planned, planned+2*nodes+(arriving+c.Placed.Count)*2000
	if here.Etcd {
		index := 100*mebibyte + held.Count*300
		storm, audit = storm+index, audit+index
	}
	if here.API {
		storm += 70*mebibyte + held.Count*300 + 1.7*(held.Bytes+min(c.replacedBytes(), cachedBytes))
	}
	if here.Scheduler {
		storm += c.scheduler(nodes)
	}
	return uint64(max(storm, audit))
}

func (c Cell) scheduler(nodes float64) float64 {
	if c.point.Scheduler != sweep.Schedworker {
		pods := c.stored(c.Placed, c.Lasting)
		return 60*mebibyte + 2.7*nodes + pods.Count*10*kibibyte + 4*pods.Bytes
	}
	// A worker keeps little of a bound pod, but decodes all of its first list, and keeps those that wait.
	whole := scenario.Amount{Count: c.Placed.Count + c.Waiting.Count, Bytes: c.Placed.Bytes + c.Waiting.Bytes}
	return float64(c.point.Workers) * (50*mebibyte + 1.4*nodes + c.Lasting.Count*550 + whole.Count*3000 + 4*whole.Bytes)
}
