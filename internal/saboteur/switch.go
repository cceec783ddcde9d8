package saboteur

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/client-go/rest"

	"github.com/podstorm/podstorm/internal/apiext"
	"github.com/podstorm/podstorm/internal/apiwatch"
	"github.com/podstorm/podstorm/internal/kubeconfig"
	"github.com/podstorm/podstorm/internal/profile"
)

// faultSwitch keeps fakeapi's faults at those that should be in effect.
type faultSwitch struct {
	client rest.Interface

	mu sync.Mutex
	on map[int]apiext.Fault
}

func newFaultSwitch(kubeconfigPath string) (*faultSwitch, error) {
	access, err := kubeconfig.Load(kubeconfigPath, "")
	if err != nil {
		return nil, err
	}
	client, err := apiwatch.NewClient(access.REST)
	return &faultSwitch{client: client, on: map[int]apiext.Fault{}}, err
}

func (s *faultSwitch) turnOn(ctx context.Context, id int, f profile.Fault) error {
	return s.change(ctx, func() {
		s.on[id] = apiext.Fault{Kind: f.Kind, Resources: f.Resources, Delay: f.Delay.Duration, QPS: f.QPS}
	})
}

func (s *faultSwitch) turnOff(ctx context.Context, id int) error {
	return s.change(ctx, func() { delete(s.on, id) })
}

// restore tells a restarted fakeapi, which begins without faults.
func (s *faultSwitch) restore(ctx context.Context) error { return s.change(ctx, func() {}) }

// change keeps trying until ctx ends.
func (s *faultSwitch) change(ctx context.Context, edit func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for edit(); ; time.Sleep(faultRetry) {
		if err := apiwatch.SetFaults(ctx, s.client, slices.Collect(maps.Values(s.on))); err == nil || ctx.Err() != nil {
			return err
		}
	}
}
