package result

import "github.com/podstorm/podstorm/internal/sweep"

// Limit names what held a cell back.
type Limit string

// The limits.
const (
	LimitGenerator Limit = "generator"
	LimitBus       Limit = "bus"
	LimitAPI       Limit = "api"
	LimitEtcd      Limit = "etcd"
	LimitCycle     Limit = "cycle"
	LimitClient    Limit = "client-limit"
	LimitCPU       Limit = "cpu"
	// LimitBacklog is load.backlog, and LimitRoom the cluster's room for the pods.
	LimitBacklog Limit = "backlog"
	LimitRoom    Limit = "room"
	// LimitNone is for a fixed rate that was kept up with.
	LimitNone    Limit = "none"
	LimitUnknown Limit = "unknown"
)

var limitLabels = map[Limit]string{
	LimitGenerator: "generator", LimitBus: "bus", LimitAPI: "API", LimitEtcd: "etcd", LimitCycle: "scheduler cycle",
	LimitClient: "client rate limit", LimitCPU: "machine's CPU", LimitBacklog: "load.backlog", LimitRoom: "cluster's room",
	LimitNone: "nothing", LimitUnknown: "cannot tell",
}

// Label is the limit in a word or three.
func (l Limit) Label() string {
	if label, known := limitLabels[l]; known {
		return label
	}
	return string(l)
}

// Bottleneck is what limited a cell.
type Bottleneck struct {
	Limit Limit `json:"limit"`
	// Evidence is one sentence, with the figures that decided.
	Evidence string `json:"evidence"`
}

// Bottleneck is that of a valid repeat with the most frequent limit, and how many repeats had
// that limit. It is nil if none recorded one.
func (s Setting) Bottleneck() (commonest *Bottleneck, repeats int) {
	counts := map[Limit]int{}
	for _, cell := range s.Valid {
		if b := cell.Bottleneck; b != nil {
			if counts[b.Limit]++; counts[b.Limit] > repeats {
				commonest, repeats = b, counts[b.Limit]
			}
		}
	}
	return commonest, repeats
}

// RateSetElsewhere returns what set the rate at rate max, if most repeats name one thing and
// that is not the scheduling cycle. The rate then says little about the scheduler's speed.
func (s Setting) RateSetElsewhere() (Limit, bool) {
	b, repeats := s.Bottleneck()
	if s.Rate != sweep.Max || 2*repeats <= len(s.Valid) || b.Limit == LimitCycle || b.Limit == LimitUnknown {
		return "", false
	}
	return b.Limit, true
}
