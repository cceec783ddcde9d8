package result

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
