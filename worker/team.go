package worker

import (
	"fmt"
	"time"
)

// Team says how a worker acts among others. The zero value is the default.
type Team struct {
	// Shards gives each worker a share of the nodes to try first. A pod that fits none of them is tried on all.
	Shards bool `json:"shards,omitempty"`
	// BestOf picks a random one of the best so many nodes. With 1 it is always the best. With 0 a
	// lone worker picks the best, and workers in a team keep out of each other's way.
	BestOf int `json:"bestOf,omitempty"`
	// Staleness delays what the worker learns of bound and deleted pods.
	Staleness time.Duration `json:"staleness,omitempty"`
	// Unchecked binds without the server's check, so that racing workers can overfill a node.
	Unchecked bool `json:"unchecked,omitempty"`
	// Size is how many workers, this one included, must have joined before it is ready and schedules.
	Size int `json:"size,omitempty"`
}

func (t Team) check() error {
	if t.BestOf < 0 || t.Staleness < 0 || t.Size < 0 {
		return fmt.Errorf("best-of %d, staleness %v, team size %d: none may be negative; use 0 for the default", t.BestOf, t.Staleness, t.Size)
	}
	return nil
}
