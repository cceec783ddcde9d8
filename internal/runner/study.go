package runner

import (
	"math/rand/v2"
	"slices"

	"github.com/podstorm/podstorm/internal/result"
	"github.com/podstorm/podstorm/internal/sweep"
)

// Study chooses a run's cells as it goes, in place of the profile's sweep.
type Study interface {
	// Describe records the question, so that a report can answer it from the cells.
	Describe(*result.Run)
	// Next returns the cells to run now, in order, or none at the end. Each must be new to the run,
	// and may differ from one of the profile's in its rate and its repeat only.
	Next(finished []result.Cell) []sweep.Point
}

// next returns the cells that are due, which the result then plans.
func (s *sweepRun) next(writer *result.Writer, finished []result.Cell) ([]sweep.Point, error) {
	if s.Study == nil {
		points := slices.DeleteFunc(shuffled(writer.Planned(), s.Profile.Seed), writer.Has)
		return points, s.checkRoom(points)
	}
	points := s.Study.Next(finished)
	if err := s.checkRoom(points); err != nil {
		return nil, err
	}
	return points, writer.Plan(points)
}

// shuffled reorders the cells of each repeat, so that a machine's drift does not pose as a trend along an axis.
func shuffled(points []sweep.Point, seed uint64) []sweep.Point {
	const stream = 0x6f72646572
	points = slices.Clone(points)
	rand.New(rand.NewPCG(seed, stream)).Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	slices.SortStableFunc(points, func(a, b sweep.Point) int { return a.Repeat - b.Repeat })
	return points
}
