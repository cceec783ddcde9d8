package main

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/podstorm/podstorm/engine"
	"github.com/podstorm/podstorm/engine/cluster"
)

// The pods of a namespace with the same nameLabel are a gang. Each gives its size.
const (
	nameLabel = "gang.example.com/name"
	sizeLabel = "gang.example.com/size"
)

// gangs binds a gang's pods all together or not at all. Each member waits on
// its node until the last has one too, or gives the room up after a time.
//
// The engine calls these methods one at a time, so they need no lock.
type gangs struct {
	patience time.Duration
	// placed counts the members that hold room, whether waiting or bound.
	placed  map[gang]int
	waiting map[gang][]*engine.Binding
}

type gang struct{ namespace, name string }

func gangOf(namespace string, labels map[string]string) (g gang, isMember bool) {
	return gang{namespace, labels[nameLabel]}, labels[nameLabel] != ""
}

func newGangs(patience time.Duration) engine.PluginSpec {
	return engine.PluginSpec{New: func(c *cluster.Cluster) engine.Plugin {
		p := &gangs{patience: patience, placed: map[gang]int{}, waiting: map[gang][]*engine.Binding{}}
		c.Observe(p)
		return p
	}}
}

func (*gangs) Name() string { return "Gang" }

func (p *gangs) Permit(b *engine.Binding) *engine.Status {
	g, isMember := gangOf(b.Pod.Namespace, b.Pod.Labels)
	if !isMember {
		return nil
	}
	size, err := strconv.Atoi(b.Pod.Labels[sizeLabel])
	if err != nil || size < 1 {
		return engine.Unresolvable(fmt.Sprintf("need the label %s to give the number of pods in gang %s", sizeLabel, g.name))
	}
	if p.placed[g] < size {
		p.waiting[g] = append(p.waiting[g], b)
		return engine.Wait(p.patience)
	}
	for _, member := range p.waiting[g] {
		member.Allow(p.Name())
	}
	delete(p.waiting, g)
	return nil
}

func (*gangs) Reserve(*engine.Binding) *engine.Status { return nil }

// Unreserve hears of a member that timed out or was deleted.
func (p *gangs) Unreserve(b *engine.Binding) {
	g, _ := gangOf(b.Pod.Namespace, b.Pod.Labels)
	p.waiting[g] = slices.DeleteFunc(p.waiting[g], func(member *engine.Binding) bool { return member == b })
	if len(p.waiting[g]) == 0 {
		delete(p.waiting, g)
	}
}

func (p *gangs) PodPlaced(pod *cluster.Pod)  { p.count(pod, +1) }
func (p *gangs) PodRemoved(pod *cluster.Pod) { p.count(pod, -1) }
func (*gangs) NodeJoined(cluster.NodeID)     {}
func (*gangs) NodeLeaving(cluster.NodeID)    {}

func (p *gangs) count(pod *cluster.Pod, change int) {
	if g, isMember := gangOf(pod.Namespace, pod.Labels); isMember {
		if p.placed[g] += change; p.placed[g] == 0 {
			delete(p.placed, g)
		}
	}
}

func (*gangs) WakesOn() engine.EventKind { return engine.NodeAdded | engine.PodRemoved }

// Helps passes over the room that the gang itself gives up, or one too large would try for ever.
func (*gangs) Helps(pod *cluster.Pod, event engine.Event) bool {
	if event.Kind == engine.NodeAdded {
		return true
	}
	own, _ := gangOf(pod.Namespace, pod.Labels)
	other, _ := gangOf(event.OldPod.Namespace, event.OldPod.Labels)
	return own != other
}
