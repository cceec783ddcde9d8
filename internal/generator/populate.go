package generator

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/podstorm/podstorm/internal/apidefaults"
	"github.com/podstorm/podstorm/internal/scenario"
	"github.com/podstorm/podstorm/internal/storm"
)

// Populate creates all that stands before the storm, and returns once the
// stream has delivered it. Each kind waits for the one that it rests on.
func Populate(ctx context.Context, stream *storm.Stream, s *scenario.Scenario) error {
	namespaces := slices.DeleteFunc(slices.Clone(s.Namespaces), func(namespace *corev1.Namespace) bool {
		return slices.Contains(apidefaults.SystemNamespaces, namespace.Name)
	})
	if err := deliver(ctx, stream, "namespaces", namespaces); err != nil {
		return err
	}
	if err := deliver(ctx, stream, "nodes", s.Nodes); err != nil {
		return err
	}
	return deliver(ctx, stream, "placed", s.Placed)
}

func deliver[T storm.Object](ctx context.Context, stream *storm.Stream, name string, objects []T) error {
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
