package apiserver

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/podstorm/podstorm/fakeapi"
	"github.com/podstorm/podstorm/internal/cli"
	"github.com/podstorm/podstorm/internal/profile"
	"github.com/podstorm/podstorm/internal/scenario"
)

// plan is what stands before the storm of a profile's first cell.
type plan struct {
	batches []scenario.Batch
	// digest names the storms, so that a restart on the same profile creates
	// nothing again, and one on another is not taken for the same.
	digest string
}

func planOf(nameOrPath string) (plan, error) {
	if nameOrPath == "" {
		return plan{}, nil
	}
	p, err := profile.Load(nameOrPath, profile.Overrides{})
	if err != nil {
		return plan{}, cli.WithCode(cli.BadInput, err)
	}
	s, err := scenario.Build(p, p.Cells()[0])
	if err != nil {
		return plan{}, cli.WithCode(cli.BadInput, err)
	}
	resolved, err := p.Resolved()
	return plan{s.Batches(), fmt.Sprintf("%.8x", sha256.Sum256(resolved))}, err
}

func (p plan) create(ctx context.Context, server *fakeapi.Server) error {
	const atOnce = 1000
	for _, batch := range p.batches {
		var slot uint64
		for objects := range slices.Chunk(batch.Objects, atOnce) {
			arrivals := make([]fakeapi.Arrival, len(objects))
			for i, object := range objects {
				arrivals[i] = fakeapi.Arrival{Slot: slot, Object: object.DeepCopyObject()}
				slot++
			}
			refusals, err := server.CreateOnce(ctx, p.digest+"-"+batch.Plural, arrivals)
			if err != nil {
				return err
			}
			if refusal := cmp.Or(refusals...); refusal != nil {
				return cli.WithCode(cli.BadInput, fmt.Errorf("--profile: %w: start from an empty --data-dir, or leave the profile out", refusal))
			}
		}
	}
	return server.Settle(ctx)
}
