package result

import (
	"slices"

	"github.com/podstorm/podstorm/internal/sweep"
)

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
	// LimitPreemption is the wait of pods that fail once by design, until their victims are gone.
	LimitPreemption Limit = "preemption"
	// LimitNone is for a fixed rate that was kept up with.
	LimitNone    Limit = "none"
	LimitUnknown Limit = "unknown"
)

var limitLabels = map[Limit]string{
	LimitGenerator: "generator", LimitBus: "bus", LimitAPI: "API", LimitEtcd: "etcd", LimitCycle: "scheduler cycle",
	LimitClient: "client rate limit", LimitCPU: "machine's CPU", LimitBacklog: "load.backlog", LimitRoom: "cluster's room",
	LimitPreemption: "wait for preemption", LimitNone: "nothing", LimitUnknown: "cannot tell",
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
	// Figures are those that the judgement needs beside the rest of the cell.
	Figures Strain `json:"figures"`
}

// Strain is how hard the parts of a cell worked for its measured pods. What is unknown is left out.
type Strain struct {
	// ExistingServer says that the API server was not the run's own fakeapi.
	ExistingServer bool `json:"existingServer,omitempty"`
	// Backlog is load.backlog, at rate max.
	Backlog int `json:"backlog,omitempty"`
	// SpareBurst is what the warm-up must have left of the client's burst.
	SpareBurst int `json:"spareBurst,omitempty"`
	// Cycles are kube-scheduler's, failed ones too.
	Cycles *Timed        `json:"cycles,omitempty"`
	Server *ServerStrain `json:"server,omitempty"`
	// MachineBusy is the share, 0 to 1, of the CPU time of the coordinator's machine that was used. OthersBusy is the part that other work took.
	MachineBusy float64 `json:"machineBusy,omitempty"`
	OthersBusy  float64 `json:"othersBusy,omitempty"`
	// CoreWaitSeconds is how long the threads of each role, on any host, were ready and had no core.
	CoreWaitSeconds map[string]float64 `json:"coreWaitSeconds,omitempty"`
}

// ServerStrain is fakeapi's own account.
type ServerStrain struct {
	// Intake is the creation of groups of pods from the bus, one group at a time.
	Intake Timed `json:"intake"`
	// Binds are the requests with a binding or a batch of them.
	Binds Timed `json:"binds"`
	// Throttled counts the requests that got a 429.
	Throttled int64 `json:"throttled"`
	// Transactions is the wait for etcd's answers, one at a time. Commits adds the wait for their turn.
	Transactions Timed `json:"transactions"`
	Commits      Timed `json:"commits"`
	// IntakeObjects is the size of all groups together.
	IntakeObjects int64 `json:"intakeObjects"`
}

// Timed is how often something was done, and how long that took in all.
type Timed struct {
	Count   int64   `json:"count"`
	Seconds float64 `json:"seconds"`
	// Squares is the sum of the squares of the times, if known.
	Squares float64 `json:"squares,omitempty"`
}

// FeltMs is the mean with each time weighted by its length, as those who wait feel it:
// one stall among many quick calls counts. Without Squares it is the plain mean.
func (t Timed) FeltMs() float64 {
	if t.Squares > 0 && t.Seconds > 0 {
		return 1000 * t.Squares / t.Seconds
	}
	return 1000 * t.Seconds / float64(max(1, t.Count))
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

// RateSetElsewhere says that at rate max, most repeats were limited by something else than the
// scheduling cycle, and returns the most frequent. The rate then says little about the scheduler's speed.
func (s Setting) RateSetElsewhere() (Limit, bool) {
	elsewhere := Setting{Valid: slices.DeleteFunc(slices.Clone(s.Valid), func(c Cell) bool {
		return c.Bottleneck == nil || c.Bottleneck.Limit == LimitCycle || c.Bottleneck.Limit == LimitUnknown
	})}
	if s.Rate != sweep.Max || 2*len(elsewhere.Valid) <= len(s.Valid) {
		return "", false
	}
	b, _ := elsewhere.Bottleneck()
	return b.Limit, true
}
