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
	batches  []scenario.Batch
	kubelets fakeapi.KubeletSettings
	// digest names the storms, so that a restart on the same profile creates
	// nothing again, and one on another is not taken for the same.
	digest string
}

func planOf(nameOrPath string) (plan, error) {
	if nameOrPath == "" {
		return plan{}, nil
	}
	// The command decides whether kubelets run, and may decide otherwise at a restart.
	p, err := profile.Load(nameOrPath, profile.Overrides{Kubelets: new(true)})
	if err != nil {
		return plan{}, cli.WithCode(cli.BadInput, err)
	}
	cell := p.Cells()[0]
	s, err := scenario.Build(p, cell)
	if err != nil {
		return plan{}, cli.WithCode(cli.BadInput, err)
	}
	_, kubelets := p.KubeletsOf(cell)
	p.Kubelets = nil // Other settings for them make no other cluster.
	resolved, err := p.Resolved()
	return plan{s.Batches(), kubelets, fmt.Sprintf("%.8x", sha256.Sum256(resolved))}, err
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
			// Settling is bounded, so the kubelets must not fall far behind.
			if err := server.Settle(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}
