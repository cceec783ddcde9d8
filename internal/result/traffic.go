package result

import "slices"

// Traffic is a model of where calls between pods would go, given the cell's final placement. No packets are sent.
type Traffic struct {
	// Paths are those of all calls that have a caller, by weight.
	Paths
	Calls []Call `json:"calls"`
	// Networks are the profile's assumptions, by name.
	Networks []Network `json:"networks,omitempty"`
}

// Paths are shares of calls. They add up to 1, or are all 0 if no pod calls.
type Paths struct {
	SameNode float64 `json:"sameNode"`
	// SameZone calls cross nodes within a zone.
	SameZone   float64 `json:"sameZone"`
	CrossZone  float64 `json:"crossZone"`
	NoEndpoint float64 `json:"noEndpoint"`
	// Added has an entry for each network, unless no call has an endpoint.
	Added []AddedLatency `json:"added,omitempty"`
}

// answered is the share of calls that have an endpoint.
func (p Paths) answered() float64 { return p.SameNode + p.SameZone + p.CrossZone }

// Called is false if no pod calls.
func (p Paths) Called() bool { return p.answered()+p.NoEndpoint > 0 }

// AddedLatency is the mean over the calls that have an endpoint.
type AddedLatency struct {
	Network string  `json:"network"`
	MeanMs  float64 `json:"meanMs"`
	// WithSidecarMs is nil unless the network states a cost for one.
	WithSidecarMs *float64 `json:"withSidecarMs,omitempty"`
}

// Call is the traffic from some pods to a Service.
type Call struct {
	From   string `json:"from"`
	To     string `json:"to"`
	Weight int    `json:"weight"`
	// Routing is how the Service chooses an endpoint.
	Routing   Routing `json:"routing"`
	Callers   int     `json:"callers"`
	Endpoints int     `json:"endpoints"`
	Paths
}

// Routing is the endpoints among which a call is spread evenly.
type Routing string

// A preference falls back on the zone, and then on any endpoint. OwnNodeOnly has no fallback.
const (
	AnyEndpoint Routing = "any"
	PreferZone  Routing = "zone first"
	PreferNode  Routing = "node first"
	OwnNodeOnly Routing = "node only"
)

// Network has what each path is assumed to add to a call.
type Network struct {
	Name        string  `json:"name"`
	SameNodeMs  float64 `json:"sameNodeMs"`
	SameZoneMs  float64 `json:"sameZoneMs"`
	CrossZoneMs float64 `json:"crossZoneMs"`
	SidecarMs   float64 `json:"sidecarMs"`
}

// MeanPaths weighs those parts in which some pod calls, and adds their latency on each network.
func MeanPaths(parts []Paths, weight func(part int) int, networks []Network) (mean Paths) {
	var total float64
	for i, part := range parts {
		if !part.Called() {
			continue
		}
		// A running mean of equal shares is exactly that share.
		total += float64(weight(i))
		step := float64(weight(i)) / total
		mean.SameNode += (part.SameNode - mean.SameNode) * step
		mean.SameZone += (part.SameZone - mean.SameZone) * step
		mean.CrossZone += (part.CrossZone - mean.CrossZone) * step
		mean.NoEndpoint += (part.NoEndpoint - mean.NoEndpoint) * step
	}
	return mean.Priced(networks)
}

// Priced returns p with the latency that it adds on each network.
func (p Paths) Priced(networks []Network) Paths {
	if p.Added = nil; p.answered() == 0 {
		return p
	}
	for _, n := range networks {
		added := AddedLatency{Network: n.Name, MeanMs: (p.SameNode*n.SameNodeMs + p.SameZone*n.SameZoneMs + p.CrossZone*n.CrossZoneMs) / p.answered()}
		if n.SidecarMs > 0 {
			added.WithSidecarMs = new(added.MeanMs + n.SidecarMs)
		}
		p.Added = append(p.Added, added)
	}
	return p
}

// Traffic is the mean of the valid repeats, with pods rounded up. It is nil unless all have the same calls.
func (s Setting) Traffic() *Traffic {
	if len(s.Valid) == 0 || slices.ContainsFunc(s.Valid, func(c Cell) bool {
		return c.Traffic == nil || len(c.Traffic.Calls) != len(s.Valid[0].Traffic.Calls)
	}) {
		return nil
	}
	first, repeats := s.Valid[0].Traffic, len(s.Valid)
	mean := func(of func(*Traffic) Paths) Paths {
		parts := make([]Paths, repeats)
		for i, cell := range s.Valid {
			parts[i] = of(cell.Traffic)
		}
		return MeanPaths(parts, func(int) int { return 1 }, first.Networks)
	}
	combined := &Traffic{Paths: mean(func(t *Traffic) Paths { return t.Paths }), Networks: first.Networks}
	for i, call := range first.Calls {
		callers, endpoints := 0, 0
		for _, cell := range s.Valid {
			callers, endpoints = callers+cell.Traffic.Calls[i].Callers, endpoints+cell.Traffic.Calls[i].Endpoints
		}
		call.Callers, call.Endpoints = (callers+repeats-1)/repeats, (endpoints+repeats-1)/repeats
		call.Paths = mean(func(t *Traffic) Paths { return t.Calls[i].Paths })
		combined.Calls = append(combined.Calls, call)
	}
	return combined
}
