package traffic

import (
	"fmt"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/podstorm/podstorm/internal/journal"
	"github.com/podstorm/podstorm/internal/keyspace"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// Cell ties a history to its profile.
type Cell struct {
	// Profile has Traffic.
	Profile *profile.Profile
	// CallerOf names a pod's workload, deployment or placed template, or is empty.
	CallerOf func(namespace, name string, pod []byte) string
	// NamespaceInProfile undoes any renaming for the server.
	NamespaceInProfile func(string) string
}

// Model takes a history one change at a time.
type Model struct {
	cell Cell
	placement
	err error
}

// NewModel returns a Model of an empty cluster.
func NewModel(cell Cell) *Model {
	return &Model{cell: cell, placement: placement{pods: map[keyspace.ObjectKey]placedPod{}, kinds: map[string]*kind{}, zones: map[string]string{}}}
}

// Observe takes the next change.
func (m *Model) Observe(change journal.Change) {
	var err error
	switch change.Key.Resource() {
	case "pods":
		err = m.observePod(change)
	case "nodes":
		err = m.observeNode(change)
	}
	if err != nil && m.err == nil {
		m.err = fmt.Errorf("%s at version %d: %w", change.Key, change.Version, err)
	}
}

// Finish routes the profile's calls, or returns the first thing that went wrong.
func (m *Model) Finish() (*result.Traffic, error) {
	if m.err != nil {
		return nil, m.err
	}
	p, pods := m.cell.Profile, m.census()
	t := &result.Traffic{Networks: networksOf(p.Traffic)}
	var parts []result.Paths
	for _, call := range p.Traffic.Calls {
		service := p.ServiceOf(call)
		selector := labels.SelectorFromValidatedSet(service.Spec.Selector)
		callers, callerCount := pods.of(func(k *kind) bool { return k.caller == call.From })
		endpoints, endpointCount := pods.of(func(k *kind) bool { return k.namespace == service.Namespace && selector.Matches(k.labels) })
		routing := routingOf(service.Spec)
		paths := pathsOf(routing, callers, endpoints, m.zones).Priced(t.Networks)
		parts = append(parts, paths)
		t.Calls = append(t.Calls, result.Call{
			From: call.From, To: call.To, Weight: call.Weight, Routing: routing, Callers: callerCount, Endpoints: endpointCount, Paths: paths,
		})
	}
	t.Paths = result.MeanPaths(parts, func(i int) int { return t.Calls[i].Weight }, t.Networks)
	return t, nil
}

func networksOf(traffic *profile.Traffic) (networks []result.Network) {
	ms := func(d metav1.Duration) float64 { return float64(d.Duration) / float64(time.Millisecond) }
	for _, name := range slices.Sorted(maps.Keys(traffic.Networks)) {
		n := traffic.Networks[name]
		networks = append(networks, result.Network{
			Name: name, SameNodeMs: ms(n.SameNode), SameZoneMs: ms(n.SameZone), CrossZoneMs: ms(n.CrossZone), SidecarMs: ms(n.Sidecar),
		})
	}
	return networks
}
