package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	etcdversion "go.etcd.io/etcd/api/v3/version"

	"github.com/podstorm/podstorm/internal/bus"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/etcd"
	"github.com/podstorm/podstorm/internal/machine"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/scenario"
)

// describe says what the run is made of. It asks the given services for their
// versions, so one that cannot be reached is named before anything starts.
func (s *sweepRun) describe(ctx context.Context) (result.Run, error) {
	run := result.Run{
		FormatVersion: result.FormatVersion,
		Profile:       s.Profile.Name,
		Description:   s.Profile.Description,
		Seed:          s.Profile.Seed,
		Started:       time.Now(),
		Events:        s.Profile.Scheduler.Events,
		Command:       s.Command,
		Versions:      result.Versions{Podstorm: cli.Version(), Go: runtime.Version(), Etcd: etcdversion.Version, NATS: natsserver.VERSION},
		Machine:       machine.Describe(s.group.Dir()),
		Thresholds:    s.Profile.Thresholds,
	}
	if s.Study != nil {
		s.Study.Describe(&run)
	} else {
		run.Planned = s.Profile.Cells()
	}
	s.room = room{memory: cmp.Or(s.memoryBytes, run.Machine.MemoryBytes), counter: scenario.NewCounter(s.Profile)}
	if s.Server != nil {
		return run, s.describeServer(ctx, &run)
	}
	s.room.etcd = etcd.QuotaBytes
	var both sync.WaitGroup
	var etcdErr, natsErr error
	if len(s.Services.Etcd.Endpoints) > 0 {
		run.Machine.Filesystem = ""
		both.Go(func() { run.Versions.Etcd, s.room.etcd, etcdErr = askEtcd(ctx, s.Services.Etcd) })
	}
	if s.Services.NATS.URL != "" {
		both.Go(func() { run.Versions.NATS, natsErr = natsVersion(ctx, s.Services.NATS) })
	}
	if filesystem := run.Machine.Filesystem; filesystem == "tmpfs" || filesystem == "ramfs" {
		run.Warnings = append(run.Warnings, "etcd's data is on "+filesystem+", where fsync costs nothing: set TMPDIR to a folder on a disk for figures that include it")
	}
	missing := s.findBinaries(ctx, &run)
	both.Wait()
	return run, errors.Join(missing, etcdErr, natsErr)
}

// describeServer also learns whether the profile can run there.
func (s *sweepRun) describeServer(ctx context.Context, run *result.Run) (err error) {
	run.Versions.Etcd, run.Versions.NATS, run.Machine.Filesystem = "", "", ""
	if err := s.findBinaries(ctx, run); err != nil {
		return err
	}
	if s.staged, err = s.Server.Admit(ctx, s.Profile, run); err != nil {
		return err
	}
	fmt.Fprintf(s.Progress, "About to load %s\n", s.Server)
	return nil
}

func natsVersion(ctx context.Context, access bus.Access) (string, error) {
	js, err := access.Connect(ctx)
	if err != nil {
		return "", err
	}
	defer js.Conn().Close()
	return js.Conn().ConnectedServerVersion(), nil
}
