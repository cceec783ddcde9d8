package runner

import (
	"cmp"
	"context"
	"time"

	"github.com/podstorm/podstorm/internal/pause"
)

// trimJournal keeps etcd from growing with a long storm, until ctx ends. A short one is left in peace.
func (o *ownCluster) trimJournal(ctx context.Context) {
	for wait := cmp.Or(o.trimAfter, 30*time.Second); pause.For(ctx, wait) == nil; wait = time.Second {
		attempt, cancel := context.WithTimeout(ctx, 10*time.Second)
		_ = o.history.Trim(attempt) // What is not moved stays in etcd, where the audit finds it.
		cancel()
	}
}
