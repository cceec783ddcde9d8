package result

import "github.com/podstorm/podstorm/internal/sweep"

// Counters are totals of the work done while the measured pods were scheduled. One that is unknown is nil.
type Counters struct {
	// APIRequests counts the scheduler's requests, less watches and leases. A batch is one, so they fall as batches fill.
	APIRequests *int64 `json:"apiRequests,omitempty"`
	// APIItems counts each binding or event of a batch as the request that it replaces, so load does not move it.
	APIItems *int64 `json:"apiItems,omitempty"`
	// EtcdWrites counts the objects written or deleted, whoever asked, less leases. EtcdBytes is their size.
	EtcdWrites *int64 `json:"etcdWrites,omitempty"`
	EtcdBytes  *int64 `json:"etcdBytes,omitempty"`
	// EtcdTransactions carried those writes. Like APIRequests, they move with load.
	EtcdTransactions *int64 `json:"etcdTransactions,omitempty"`
}

// Counters sums the valid repeats, as Pods does. Each is nil unless all of them have it.
func (s Setting) Counters() Counters {
	sum := func(of func(*Counters) *int64) *int64 {
		if len(s.Valid) == 0 {
			return nil
		}
		var total int64
		for _, cell := range s.Valid {
			if cell.Counters == nil || of(cell.Counters) == nil {
				return nil
			}
			total += *of(cell.Counters)
		}
		return &total
	}
	return Counters{
		APIRequests:      sum(func(c *Counters) *int64 { return c.APIRequests }),
		APIItems:         sum(func(c *Counters) *int64 { return c.APIItems }),
		EtcdWrites:       sum(func(c *Counters) *int64 { return c.EtcdWrites }),
		EtcdBytes:        sum(func(c *Counters) *int64 { return c.EtcdBytes }),
		EtcdTransactions: sum(func(c *Counters) *int64 { return c.EtcdTransactions }),
	}
}

// PerBound divides a counter by the pods bound. It is unknown without either.
func (p Pods) PerBound(total *int64) (each float64, known bool) {
	if total == nil || p.Bound == 0 {
		return 0, false
	}
	return float64(*total) / float64(p.Bound), true
}

// bindsInBatches says that the scheduler made fewer requests than bindings: by the
// server's count, or because it bound more pods than its client may make requests.
func (c Cell) bindsInBatches() bool {
	if c.Scheduler == sweep.Schedworker {
		return true
	}
	bound := float64(c.Pods.Bound)
	if b := c.Bottleneck; b != nil && b.Figures.Server != nil && c.Scheduler != sweep.KubeScheduler {
		// The last few requests may be counted after the cell's end.
		if requests := float64(b.Figures.Server.Binds.Count); requests > 0 && requests < 0.9*bound {
			return true
		}
	}
	return c.ClientQPS > 0 && c.Seconds > 0 && bound > float64(c.ClientQPS)*c.Seconds+float64(c.ClientBurst)
}

// BindingLimit is the most pods a second that the client's limit sustains, or 0 for any number, since batches grow with the load.
func (c Cell) BindingLimit() float64 {
	if c.bindsInBatches() {
		return 0
	}
	return max(0, float64(c.ClientQPS))
}
