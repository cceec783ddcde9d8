package generator

import (
	"context"
	"time"

	"github.com/podstorm/podstorm/internal/apikinds"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/storm"
)

// Populate creates all that stands before the storm, and returns once the
// stream has delivered it. Each kind waits for the one that it rests on.
func Populate(ctx context.Context, stream *storm.Stream, s *scenario.Scenario) error {
	for _, batch := range s.Batches() {
		if err := deliver(ctx, stream, "cluster-"+batch.Plural, batch.Objects); err != nil {
			return err
		}
	}
	return nil
}

func deliver(ctx context.Context, stream *storm.Stream, name string, objects []apikinds.Object) error {
	// NATS drops a client that outruns it by too much, so a large cluster goes in parts.
	const part = 10_000
	for first := 0; first < len(objects); first += part {
		err := stream.Publish(name, func(yield func(int, storm.Object) bool) {
			for slot := first; slot < min(first+part, len(objects)) && yield(slot, objects[slot]); {
				slot++
			}
		})
		if err == nil {
			err = awaitEmpty(ctx, stream)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func awaitEmpty(ctx context.Context, stream *storm.Stream) error {
	for {
		if err := sleep(ctx, 5*time.Millisecond); err != nil {
			return err
		}
		if empty, err := stream.Empty(ctx); empty || err != nil {
			return err
		}
	}
}
