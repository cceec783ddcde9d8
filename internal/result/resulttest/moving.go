package resulttest

import "github.com/podstorm/podstorm/internal/result"

// Move gives the cell 20 s in which everything happens once, and leaves a Deployment of 30 with that few pods at its lowest.
func (s *Sample) Move(lowest int) {
	low := result.Replicas{At: 0.5, Available: lowest, Wanted: 30}
	rescheduled := &result.Latency{P50: 800, Max: float64(100 * (30 - lowest)), Samples: int64(30 - lowest)}
	s.Moving = &result.Moving{
		Seconds: 20, NodeHours: 0.25, PendingSeconds: 42, OtherPods: 30 - lowest,
		Happenings: []result.Happening{
			{By: "prepare", Label: "create 5 pods", Start: -2, End: -1},
			{By: "steps", Label: "fail zone-a", Start: 0.5, End: 4, Pods: 30 - lowest},
			{By: "autoscaler", Label: "add 3 nodes", Start: 5, End: 7},
			{By: "steps", Label: "drain 1 node", Start: 12, End: 15},
			{By: "descheduler", Label: "evict 4 pods", Start: 16, End: 16},
		},
		Rescheduling:  &result.Rescheduling{Lost: 30 - lowest, Replaced: 30 - lowest, BoundMs: rescheduled, ReadyMs: rescheduled},
		BlockedDrains: []result.BlockedDrain{{Node: "node-7", Budget: "shop/strict", Start: 12, Seconds: 3, GaveUp: true, PodsLeft: 2}},
		Deployments: []result.Availability{
			{Name: "calm", Lowest: result.Replicas{Available: 2, Wanted: 2}, Timeline: []result.Replicas{{Available: 2, Wanted: 2}}},
			{Name: "web", Lowest: low, ShortSeconds: 2.5, Timeline: []result.Replicas{{Available: 30, Wanted: 30}, low, {At: 3, Available: 30, Wanted: 30}}},
		},
		Nodes:   []result.NodeCount{{Nodes: 9, Usable: 9}, {At: 0.5, Nodes: 9, Usable: 6}, {At: 7, Nodes: 12, Usable: 12}},
		Pending: []result.PendingCount{{}, {At: 1, Pods: 14}, {At: 7, Pods: 4}},
		Autoscaling: &result.Autoscaling{
			Pools:    []result.ScaledPool{{Name: "node", Min: 1, Max: 12, Start: 9, End: 12, Added: 3}},
			NotGrown: []result.NotGrown{{Workload: "huge", Cause: result.TooLarge, Pods: 4, Peak: 4, Pool: "node", Detail: "Insufficient cpu"}},
		},
		Drift: &result.Drift{Descheduler: true, Evictions: 4, Spreads: []result.Spread{{
			Workload: "web", TopologyKey: "topology.kubernetes.io/zone", MaxSkew: 1, Peak: 9, End: 1, SecondsOver: 13, Evictions: 4,
			Skew: []result.SkewAt{{}, {Seconds: 3, Skew: 9}, {Seconds: 16, Skew: 1}},
		}}},
	}
}

// Call gives the cell one call, of which that share crosses zones, a tenth has no endpoint, and the rest stays on its node.
func (s *Sample) Call(crossZone float64) {
	networks := []result.Network{{Name: "overlay", SameZoneMs: 0.2, CrossZoneMs: 0.9, SidecarMs: 1}}
	paths := result.Paths{SameNode: 0.9 - crossZone, CrossZone: crossZone, NoEndpoint: 0.1}.Priced(networks)
	s.Traffic = &result.Traffic{Paths: paths, Networks: networks,
		Calls: []result.Call{{From: "web", To: "api", Weight: 1, Routing: result.AnyEndpoint, Callers: 10, Endpoints: 3, Paths: paths}}}
}
