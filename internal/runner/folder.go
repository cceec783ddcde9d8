package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/result"
)

// resultsDir is where a run lands that is given no folder.
const resultsDir = "results"

func (s *sweepRun) openFolder(ctx context.Context) (*result.Writer, error) {
	run, err := s.describe(ctx)
	if err != nil {
		return nil, err
	}
	if s.Resume != nil {
		s.digest = s.Resume.Run.ProfileSHA256
		writer, err := s.reopenFolder(run)
		return writer, cli.WithCode(cli.BadInput, err)
	}
	writer, err := s.createFolder(run)
	if err != nil {
		return nil, err
	}
	if err := s.keepTrace(writer); err != nil {
		return nil, errors.Join(err, writer.Close(), writer.Abandon())
	}
	return writer, nil
}

// keepTrace copies a trace into the result. The cells read the copy, which nobody is about to import again.
func (s *sweepRun) keepTrace(writer *result.Writer) error {
	if s.Profile.Load.Arrival.Shape != profile.Trace {
		return nil
	}
	kept, err := writer.Keep(result.TraceFile, s.Profile.Load.Arrival.File)
	s.Profile, s.staged = withTraceAt(s.Profile, kept), withTraceAt(s.staged, kept)
	return err
}

func withTraceAt(p *profile.Profile, path string) *profile.Profile {
	moved := *p
	if arrival := &moved.Load.Arrival; arrival.Shape == profile.Trace {
		arrival.File = path
	}
	return &moved
}

func (s *sweepRun) createFolder(run result.Run) (*result.Writer, error) {
	resolved, err := withTraceAt(s.Profile, result.TraceFile).Resolved()
	if err != nil {
		return nil, err
	}
	s.digest = result.Digest(resolved)
	run.ProfileSHA256 = s.digest
	if s.Out == "" {
		return result.CreateUnder(resultsDir, run, resolved)
	}
	writer, err := result.Create(s.Out, run, resolved)
	if err != nil {
		return nil, cli.WithCode(cli.BadInput, fmt.Errorf("--out: %w", err))
	}
	return writer, nil
}

// reopenFolder refuses to put figures that do not compare into one result.
func (s *sweepRun) reopenFolder(now result.Run) (*result.Writer, error) {
	before := s.Resume.Run
	differences := before.Differences(now)
	if !slices.Equal(before.Binaries, now.Binaries) || !slices.Equal(before.Commands, now.Commands) {
		differences = append(differences, "a scheduler's binary is another one")
	}
	saved, _, err := s.Resume.Profile()
	if err != nil {
		return nil, err
	}
	if !slices.Equal(before.Planned, now.Planned) || s.digest != "" && s.digest != result.Digest(saved) {
		differences = append(differences, "profile.yaml has been edited")
	}
	if differences != nil {
		return nil, fmt.Errorf("--resume: the rest of %s would not compare with its finished cells; restore what changed, or start a new run:\n  %s",
			s.Resume.Dir, strings.Join(differences, "\n  "))
	}
	writer, setAside, err := result.Reopen(s.Resume.Dir)
	if err != nil {
		return nil, fmt.Errorf("--resume: %w", err)
	}
	for _, dir := range setAside {
		fmt.Fprintf(s.Progress, "warning: a damaged cell runs again, and is kept as %s\n", dir)
	}
	fmt.Fprintf(s.Progress, "%d of %d cells are finished\n", writer.Stored(), len(writer.Planned()))
	if writer.Stored() < len(writer.Planned()) {
		if err := writer.Resumed(now.Started); err != nil {
			return nil, errors.Join(err, writer.Close())
		}
	}
	return writer, nil
}
