package agent

import (
	"encoding/json"
	"time"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/usage"
)

// Role is what an agent offers to run.
type Role string

// The roles of agents.
const (
	Generator Role = "generator"
	Scheduler Role = "scheduler"
	FakeAPI   Role = "fakeapi"
)

// Roles lists them all.
var Roles = []Role{Generator, Scheduler, FakeAPI}

// Offer is an agent's answer to a call for agents.
type Offer struct {
	ID string
	// Name is for people.
	Name    string
	Role    Role
	Version string
	Machine result.Machine
	// Boot is the same for processes that read one wall clock, and empty if unknown.
	Boot string
	// Binary is the kube-scheduler that the agent can run, if any.
	Binary *result.Binary
	// Busy says that a run holds it.
	Busy bool
}

// lease is how long each side goes on without hearing from the other. It outlasts
// the 9 seconds in which a client leaves a frozen NATS server.
const lease = 15 * time.Second

const callSubject = "podstorm.agents.call"

func subjectOf(id string) string { return "podstorm.agents.at." + id }

type verb string

const (
	verbClaim    verb = "claim"
	verbRelease  verb = "release"
	verbStatus   verb = "status"
	verbBegin    verb = "begin"
	verbStart    verb = "start"
	verbKill     verb = "kill"
	verbFreeze   verb = "freeze"
	verbThaw     verb = "thaw"
	verbStartCPU verb = "start-cpu"
	verbStopCPU  verb = "stop-cpu"
	verbUsage    verb = "usage"
)

type request struct {
	Run  string
	Verb verb
	// Number grows with each request that changes something, so one that is sent again is done once.
	Number   int             `json:",omitempty"`
	Settings json.RawMessage `json:",omitempty"`
}

type reply struct {
	// Refused says that the agent is not held by the run that asks.
	Refused bool          `json:",omitempty"`
	Error   string        `json:",omitempty"`
	Child   childStatus   `json:",omitzero"`
	Usage   *usage.Report `json:",omitempty"`
}

// childStatus has neither Ready nor Ended while the child starts.
type childStatus struct {
	// Number is that of the request that started it.
	Number int
	Ready  json.RawMessage `json:",omitempty"`
	Ended  string          `json:",omitempty"`
}
