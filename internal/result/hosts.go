package result

// Hosts is what a cell records of where its roles ran.
type Hosts struct {
	Agents   []Agent   `json:"agents,omitempty"`
	Services []Service `json:"services,omitempty"`
	// Throttling is that of the coordinator and its children.
	Throttling *Throttling `json:"throttling,omitempty"`
	// Generators is nil if the coordinator published the pods itself.
	Generators *Generators `json:"generators,omitempty"`
	EtcdSync   *EtcdSync   `json:"etcdSync,omitempty"`
}

// Agent is a host that ran one member of a role.
type Agent struct {
	Name    string  `json:"name"`
	Machine Machine `json:"machine"`
	// Role is nil if what the member used is unknown.
	Role       *Role       `json:"role,omitempty"`
	Throttling *Throttling `json:"throttling,omitempty"`
}

// Service is what a container of etcd or NATS used during the storm. It is no part of the cell's Roles.
type Service struct {
	Name       string      `json:"name"`
	CPUSeconds float64     `json:"cpuSeconds"`
	Throttling *Throttling `json:"throttling,omitempty"`
}

// Throttling counts the periods of a cgroup's CPU quota during the storm, and those in which
// the quota ran out. Where there is no quota, there is no Throttling.
type Throttling struct {
	Periods   int64 `json:"periods"`
	Throttled int64 `json:"throttled"`
}

// Share is the part of the periods that were throttled.
func (t *Throttling) Share() float64 {
	if t == nil || t.Periods == 0 {
		return 0
	}
	return float64(t.Throttled) / float64(t.Periods)
}

// Generators are the processes that published the storm.
type Generators struct {
	Count int `json:"count"`
	// ClockUncertaintyMs is the most that one's clock can have been off the coordinator's.
	ClockUncertaintyMs float64 `json:"clockUncertaintyMs"`
	// StoodIn counts the pods, warm-up included, that the coordinator published for a silent one.
	StoodIn int `json:"stoodIn"`
}

// EtcdSync is how long etcd took to make a write durable.
type EtcdSync struct {
	Source  SyncSource `json:"source"`
	MeanMs  float64    `json:"meanMs"`
	Samples int        `json:"samples"`
}

// SyncSource says what an EtcdSync timed.
type SyncSource string

const (
	// WALFsync is etcd's own timing of its log's fsyncs during the storm, on its slowest member.
	WALFsync SyncSource = "wal-fsync"
	// PutProbe is the round trip of small writes after the storm: fsync, consensus and the network.
	PutProbe SyncSource = "put-probe"
)
