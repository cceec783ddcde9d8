// Package draw makes random clusters, pods and configurations from a seed.
package draw

import (
	"fmt"
	"math/rand/v2"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/parity/trial"
)

// Case returns the seed's case. Every eighth is a sequence on over 100 nodes, where searches are sampled.
func Case(seed uint64) *trial.Case {
	d := &drawer{Rand: rand.New(rand.NewPCG(seed, 0)), sequence: seed%8 == 0}
	nodes, probes := d.between(4, 24), 60
	if d.sequence {
		nodes = d.between(130, 260)
	}
	d.crowded = d.chance(40)
	d.addConstants()
	d.addNodes(nodes)
	d.addStorage()
	d.addWorkloads()
	d.addResidents()
	d.addNominees()
	c := &trial.Case{Seed: seed, Config: d.config(), Sequence: d.sequence, Objects: d.objects}
	for i := range probes {
		probe := d.probe(fmt.Sprintf("probe-%d", i))
		probe.Spec.SchedulerName = *pick(d, c.Config.Profiles...).SchedulerName
		c.Probes = append(c.Probes, probe)
	}
	return c
}

type drawer struct {
	*rand.Rand
	sequence bool
	// crowded clusters have little room, so that pods preempt.
	crowded bool

	objects trial.Objects
	nodes   []*corev1.Node
	// Pods that mount boundClaims need no PreBind; otherClaims include broken ones.
	boundClaims, otherClaims []string
	// draining nodes hold a victim of an earlier preemption.
	draining []string
}

func (d *drawer) add(objects ...apikinds.Object) { d.objects = append(d.objects, objects...) }

func (d *drawer) chance(percent int) bool { return d.IntN(100) < percent }

func (d *drawer) between(low, high int) int { return low + d.IntN(high-low+1) }

func (d *drawer) nodeName() string { return pick(d, d.nodes...).Name }

func pick[T any](d *drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

// some returns from low to high distinct choices, in random order.
func some[T any](d *drawer, low, high int, choices ...T) (chosen []T) {
	for _, i := range d.Perm(len(choices))[:min(d.between(low, high), len(choices))] {
		chosen = append(chosen, choices[i])
	}
	return chosen
}

func several[T any](d *drawer, low, high int, draw func() T) (drawn []T) {
	for range d.between(low, high) {
		drawn = append(drawn, draw())
	}
	return drawn
}

// maybe returns one of the choices, or nil.
func maybe[T any](d *drawer, percent int, choices ...T) *T {
	if !d.chance(percent) {
		return nil
	}
	return new(pick(d, choices...))
}
