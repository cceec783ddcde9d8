// Package runner is the coordinator: it runs each cell of a profile on a
// fresh cluster, audits it and saves the result.
package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/podstorm/podstorm/internal/agent"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/foreign"
	"github.com/podstorm/podstorm/internal/kubescheduler"
	"github.com/podstorm/podstorm/internal/process"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/progress"
	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/roles"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Options describe a run.
type Options struct {
	Profile  *profile.Profile
	Services Services
	Agents   Agents
	// API is where the run's own fakeapi listens.
	API         roles.Endpoint
	RoleMetrics RoleMetrics
	// Server is an existing API server to run against. Without it, each cell starts a fakeapi on the Services.
	Server *foreign.Server
	// ServerPIDs are its processes on this machine, by name, to measure beside the run's own.
	ServerPIDs map[string]int
	// Out is the result folder. Without it, the run makes a new one under resultsDir.
	Out string
	// Resume is an unfinished result of this profile, to complete in place of Out.
	Resume *result.Folder
	// Study, if set, replaces the profile's sweep. It excludes Resume and Hold.
	Study Study
	// NoQuality saves the time of judging placements.
	NoQuality bool
	// Overcommit runs cells that seem too large for the machine's memory or etcd's quota.
	Overcommit bool
	// Command is recorded in the result, so it must hold no credentials.
	Command  []string
	Progress io.Writer
	// Hold, if set, keeps the last cell's cluster up until the context ends, and is
	// called once the result is saved and the cluster is there. It excludes Server.
	Hold func(dir, kubeconfig string)

	// These let tests meddle with a cell as its measured phase begins, and look at it afterwards.
	onStorm, afterStorm func(*topology)
	// trimAfter, unless 0, is how long a storm runs before its journal is trimmed.
	trimAfter time.Duration
	// memoryBytes, unless 0, stands for the machine's.
	memoryBytes uint64
}

type sweepRun struct {
	Options
	// staged is the profile whose objects are created.
	staged   *profile.Profile
	group    *process.Group
	crew     agent.Crew
	metrics  metricsPlan
	room     room
	display  *progress.Display
	binaries map[string]kubescheduler.Binary
	// digest is of the resolved profile.
	digest string
	// leftovers are what could not be removed after a cell.
	leftovers []error
	// held is the last cell, if it is still to be closed.
	held *cellRun
}

// Run sweeps the profile. It returns the result folder whenever that holds a
// cell, even with an error: an interrupted run keeps what it has finished.
func Run(ctx context.Context, opts Options) (dir string, err error) {
	s := &sweepRun{Options: opts, staged: opts.Profile}
	if err := errors.Join(opts.checkPlaces(), opts.checkFaults(), opts.checkMoving()); err != nil {
		return "", cli.WithCode(cli.BadInput, err)
	}
	if s.metrics, err = opts.planMetrics(); err != nil {
		return "", err
	}
	release, err := s.recruit(ctx)
	defer release()
	if err != nil {
		return "", err
	}
	if s.group, err = process.NewGroup(); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, s.group.Close()) }()
	writer, err := s.openFolder(ctx)
	if err != nil {
		return "", err
	}
	defer writer.Close()
	err = s.runCells(ctx, writer)
	if s.held != nil {
		if err == nil {
			err = s.held.hold(ctx, writer.Dir())
		}
		s.held.close()
	}
	for _, leftover := range s.leftovers {
		fmt.Fprintf(opts.Progress, "warning: %v\n", leftover)
	}
	if writer.Stored() == 0 {
		return "", errors.Join(err, writer.Abandon())
	}
	return writer.Dir(), err
}

func (s *sweepRun) runCells(ctx context.Context, writer *result.Writer) error {
	s.display = progress.New(s.Progress)
	defer s.display.Close()
	for finished := []result.Cell(nil); ; {
		points, err := s.next(writer, finished)
		if err != nil || len(points) == 0 {
			return err
		}
		s.display.Expect(len(points))
		for i, point := range points {
			cell, histograms, err := s.runCell(ctx, point, s.Hold != nil && i == len(points)-1)
			if ctx.Err() != nil {
				return fmt.Errorf("interrupted after %d of %d cells", writer.Stored(), len(writer.Planned()))
			}
			if err == nil {
				err = writer.Add(cell, histograms)
			}
			if err != nil {
				return fmt.Errorf("cell %d of %d (%s): %w", writer.Stored()+1, len(writer.Planned()), point.Label(), err)
			}
			s.display.End(describeOutcome(cell))
			if s.Study != nil {
				finished = append(finished, cell)
			}
		}
	}
}

func (s *sweepRun) runCell(ctx context.Context, point sweep.Point, hold bool) (result.Cell, result.Histograms, error) {
	c, err := s.newCell(point)
	if err != nil {
		return result.Cell{}, nil, err
	}
	histograms, err := c.run(ctx)
	if err == nil && hold {
		s.held = c
	} else {
		c.close()
	}
	return c.cell, histograms, err
}

func describeOutcome(c result.Cell) string {
	if !c.Valid {
		return "invalid"
	}
	var text string
	switch {
	case c.Rate == sweep.Max || c.LatencyMs == nil:
		text = fmt.Sprintf("%.0f pods/s", c.PodsPerSecond)
	case c.LatencyMs.P99 == result.Never:
		text = "p99 never"
	default:
		text = fmt.Sprintf("p99 %.1f ms", c.LatencyMs.P99)
	}
	if c.Saturated && c.Rate != sweep.Max {
		text += ", saturated"
	}
	if c.Pods.Unschedulable > 0 {
		text += fmt.Sprintf(", %d unschedulable", c.Pods.Unschedulable)
	}
	return text
}
