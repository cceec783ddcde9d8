package result

import (
	"time"

	"github.com/podstorm/podstorm/internal/sweep"
)

// FormatVersion is raised only by a change that older readers would misread.
const FormatVersion = 1

// Run describes a result folder. It is written before the first cell, and again if its plan grows or it is resumed.
type Run struct {
	FormatVersion int       `json:"formatVersion"`
	Profile       string    `json:"profile"`
	Description   string    `json:"description,omitempty"`
	Seed          uint64    `json:"seed"`
	Started       time.Time `json:"started"`
	// ProfileSHA256 is of the resolved profile.
	ProfileSHA256 string `json:"profileSha256,omitempty"`
	// Resumed lists when an interrupted run went on.
	Resumed []time.Time `json:"resumed,omitempty"`
	// Events says that the scheduler wrote an event for each attempt.
	Events bool `json:"events"`
	// Command is the invocation, with credentials removed.
	Command  []string `json:"command"`
	Versions Versions `json:"versions"`
	// APIServer is nil when each cell started a fakeapi of its own.
	APIServer *APIServer `json:"apiServer,omitempty"`
	// Binaries are the schedulers under test other than schedworker.
	Binaries []Binary `json:"binaries,omitempty"`
	// Commands are the programs of the profile's scheduler.commands.
	Commands []Binary `json:"commands,omitempty"`
	Machine  Machine  `json:"machine"`
	// Planned lists every cell of the sweep; an interrupted run holds fewer.
	Planned  []sweep.Point `json:"planned"`
	Warnings []string      `json:"warnings,omitempty"`
	// Thresholds are the profile's, for a gate.
	Thresholds []string `json:"thresholds,omitempty"`
	// At most one of these is set, by a run that chose its cells as it went.
	Comparison *Comparison `json:"comparison,omitempty"`
	Capacity   *Capacity   `json:"capacity,omitempty"`
}

// Versions are those of the parts that took part in the run.
type Versions struct {
	Podstorm string `json:"podstorm"`
	Go       string `json:"go"`
	Etcd     string `json:"etcd,omitempty"`
	NATS     string `json:"nats,omitempty"`
}

// APIServer is an existing server that the run was pointed at.
type APIServer struct {
	Kind    string `json:"kind"`
	Version string `json:"version"`
	// OtherNodes counts the nodes that it had already.
	OtherNodes int `json:"otherNodes"`
	// NodeSelector says that every pod was given one, to keep it on the run's nodes.
	NodeSelector bool `json:"nodeSelector"`
	// Heartbeats says that a lease was kept renewed for each node.
	Heartbeats bool `json:"heartbeats"`
}

func (s APIServer) String() string { return s.Kind + " " + s.Version }

// Binary identifies a scheduler's executable.
type Binary struct {
	Scheduler string `json:"scheduler"`
	Version   string `json:"version"`
	SHA256    string `json:"sha256"`
}

// Machine is the coordinator's host. Fields that it does not reveal are empty.
type Machine struct {
	OS          string `json:"os"`
	Arch        string `json:"arch"`
	Kernel      string `json:"kernel,omitempty"`
	CPU         string `json:"cpu,omitempty"`
	Cores       int    `json:"cores"`
	MemoryBytes uint64 `json:"memoryBytes,omitempty"`
	// Filesystem is the one that embedded etcd syncs to.
	Filesystem string `json:"filesystem,omitempty"`
}
